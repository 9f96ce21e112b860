"""Why the archive could not be used."""

from fivefold.store.errors import StoreDown

SALVAGE = "If the archive is lost for good, `fivefold backup` still saves what Redis has."


class ArchiveDown(StoreDown):
    """What has been archived cannot be read just now. It is never reported as missing."""

    public = "This is in the archive, which cannot be reached."

    @property
    def cause(self) -> str:
        """The text for `fivefold backup`, which need not recommend itself."""
        return str(self).removesuffix(f" {SALVAGE}")


class WrongArchive(ArchiveDown):
    """The database answers, but is not this store's archive as the store left it."""


class Ahead(WrongArchive):
    """The archive holds history that the store has lost."""
