"""A note of what the store held when it last ran, to hold the next start against."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from fivefold_ops.embedded import manifest
from fivefold_ops.embedded.folder import Folder


class LastSeen(Struct):
    store: str = ""
    """The store's id, once it has one."""
    sizes: dict[str, int] = {}
    """At least this much of each file was on disk."""


def read(folder: Folder) -> LastSeen:
    # It is not synced, so a power cut may leave an older one or none. Both only claim less.
    with suppress(OSError, ValueError):
        return msgspec.json.decode(folder.last_seen.read_bytes(), type=LastSeen)
    return LastSeen()


def write(folder: Folder, seen: LastSeen) -> None:
    with suppress(OSError):
        draft = folder.last_seen.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(seen))
        draft.replace(folder.last_seen)


def sizes(folder: Folder) -> dict[str, int]:
    """Raises `OSError` if a rewrite replaces the files meanwhile."""
    parts = manifest.listed(folder.journal)
    return {part.name: (folder.journal / part.name).stat().st_size for part in parts}
