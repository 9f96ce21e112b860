"""Why the archive could not be used."""

from fivefold.store.errors import StoreDown


class ArchiveDown(StoreDown):
    """What has been archived cannot be read just now. It is never reported as missing."""

    public = "This is in the archive, which cannot be reached."


class WrongArchive(ArchiveDown):
    """It answers, but it is not this store's archive as the store left it."""


class Ahead(WrongArchive):
    """It holds history that the store has lost."""
