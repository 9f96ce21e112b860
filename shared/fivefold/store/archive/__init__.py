"""The archive: history that has left Redis, in SQLite or PostgreSQL."""

from fivefold.store.archive._archive import OFF, Archive, archive_url, shown_archive
from fivefold.store.archive._connection import Row, Step
from fivefold.store.archive._errors import Ahead, ArchiveDown, WrongArchive
from fivefold.store.archive._pairing import Owner

__all__ = [
    "OFF",
    "Ahead",
    "Archive",
    "ArchiveDown",
    "Owner",
    "Row",
    "Step",
    "WrongArchive",
    "archive_url",
    "shown_archive",
]
