"""An archive's database, as its operator can handle it."""

import itertools
import re
import secrets
import sqlite3
from contextlib import closing, contextmanager

from tests.support.postgres import run_sql
from tests.support.processes import fivefold_json, frozen
from tests.support.waiting import until


class InSQLite:
    def __init__(self, folder):
        self._path = folder / f"archive-{secrets.token_hex(4)}.sqlite3"
        self.url = f"sqlite:{self._path}"

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self._path, isolation_level=None)) as connection:
            return connection.execute(statement, values).fetchall()

    def empty_one(self):
        return InSQLite(self._path.parent)

    def copy(self):
        other = self.empty_one()
        self.sql("VACUUM INTO ?", str(other._path))
        return other

    @contextmanager
    def down(self):
        away = self._path.rename(self._path.with_suffix(".away"))
        try:
            yield
        finally:
            away.rename(self._path)


class InPostgres:
    def __init__(self, server, copy_of="template0"):
        self._server = server
        self.url = server.new_database(copy_of)

    def sql(self, statement, *values):
        numbers = itertools.count(1)
        return run_sql(self.url, re.sub(r"\?", lambda _: f"${next(numbers)}", statement), *values)

    def empty_one(self):
        return InPostgres(self._server)

    def copy(self):
        name = self.url.rpartition("/")[2]
        others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1"
        run_sql(self._server.url(), others, name)
        return InPostgres(self._server, name)

    def down(self):
        """It answers nothing, which is harder to bear than a closed port."""
        return frozen(*self._server.family())


def all_archived(*store):
    """Waits until no log entry is left in Redis, and gives the archive's status."""

    def look():
        archive = fivefold_json("status", *store)["archive"]
        return not archive["waiting"] and archive

    return until(look, 60, "the archiver to catch up")
