"""The archive: history that has left Redis, in SQLite or PostgreSQL."""

from fivefold.store.archive._archive import Archive
from fivefold.store.archive._connection import Row, Step
from fivefold.store.archive._errors import Ahead, ArchiveDown, WrongArchive
from fivefold.store.archive._pairing import RESTORING, Owner
from fivefold.store.archive._urls import OFF, SQLITE, archive_url, database_url, shown_archive

__all__ = [
    "OFF",
    "RESTORING",
    "SQLITE",
    "Ahead",
    "Archive",
    "ArchiveDown",
    "Owner",
    "Row",
    "Step",
    "WrongArchive",
    "archive_url",
    "database_url",
    "shown_archive",
]
