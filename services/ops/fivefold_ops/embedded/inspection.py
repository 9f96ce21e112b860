"""Finds what is missing from a store's files, which Redis would start without."""

from fivefold_ops.embedded import journal, last_seen, manifest
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.journal import TornEnd
from fivefold_ops.errors import CannotRun

MOST_TORN = 64 * 1024
"""More unreadable bytes than this are not taken for one unfinished write."""
_BLOCK = 4096
"""A power cut can spoil the disk block that was being added to, with what it held already."""


class Lost(CannotRun):
    def __init__(self, folder: Folder, what: str, *, lossless: bool = False) -> None:
        self.what = what
        way = "`fivefold repair --accept-loss` goes on with what is left"
        if lossless:
            way = "`fivefold repair` writes the list again"
        super().__init__(
            f"The store in {folder.root} is not as it was left: {what}. Nothing was changed."
            f" Copy {folder.store} again from its source, or restore a backup into a new --data"
            f" folder. Otherwise {way}."
        )


def check_list(folder: Folder) -> None:
    """Without its manifest Redis starts empty, and its next rewrite destroys the files."""
    listed = manifest.listed(folder.journal)
    newest = max((part.number for part in listed if part.is_increment), default=0)
    # Redis may leave a base unlisted if it dies in a rewrite, and its very first base is empty.
    overlooked = {
        part.name: (folder.journal / part.name).stat().st_size
        for part in manifest.present(folder.journal)
        if (part.number > newest if part.is_increment else part.number > 1 and not listed)
    }
    if files := [f"{name} ({size:,} bytes)" for name, size in overlooked.items() if size]:
        state = "does not list" if listed else "is missing or empty, beside"
        raise Lost(folder, f"{manifest.NAME} {state} {' and '.join(files)}", lossless=True)


def check_files(folder: Folder) -> None:
    check_list(folder)
    listed, seen = manifest.listed(folder.journal), last_seen.read(folder)
    if not listed and (seen.sizes or folder.program_note.exists()):
        raise Lost(folder, f"it has run before, but {folder.journal.name} holds no data")
    for part in listed:
        path = folder.journal / part.name
        if not path.exists():
            raise Lost(folder, f"{part.name} is missing")
        size, before = path.stat().st_size, seen.sizes.get(part.name, 0)
        if size < before - _BLOCK or not (size or part.is_increment):
            had = f", but had {before:,}" if before else ""
            raise Lost(folder, f"{part.name} has {size:,} bytes{had}")
    for part in filter(None, map(manifest.part_named, seen.sizes)):
        if not any(one.is_increment == part.is_increment and one >= part for one in listed):
            raise Lost(folder, f"its files are older than {part.name}, which it had")


def torn_end(folder: Folder) -> TornEnd | None:
    """The end that may be cut off, since nobody was told of it. Raises `Lost` for any more."""
    if not (torn := journal.damage(folder.journal)):
        return None
    synced = last_seen.read(folder).sizes.get(torn.path.name, 0)
    if torn.commands_follow:
        why = "and whole commands follow the damage"
    elif torn.size - torn.readable > MOST_TORN:
        why = f"which is more than one unfinished write ({MOST_TORN:,} bytes at most)"
    elif torn.whole < synced - _BLOCK:
        why = f"though {synced:,} had reached the disk"
    else:
        return torn
    raise Lost(
        folder,
        f"of the {torn.size:,} bytes in the append only file {torn.path.name}, the first"
        f" {torn.whole:,} can be used and the other {torn.size - torn.whole:,} cannot, {why}",
    )
