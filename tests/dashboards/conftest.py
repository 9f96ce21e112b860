"""A mirror is tested in both kinds of database, as the archive is."""

from tests.archive.conftest import database, postgres

__all__ = ["database", "postgres"]
