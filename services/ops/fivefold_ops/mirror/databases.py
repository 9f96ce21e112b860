"""What the mirror needs of SQLite and of PostgreSQL. Any failure is an `OSError`."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import ClassVar, Protocol

import psycopg

from fivefold.store.archive import SQLITE, Row
from fivefold.store.archive.postgres_url import conninfo_of


class Database(Protocol):
    words: ClassVar[Mapping[str, str]]
    """This dialect's words for the placeholders in the schema."""

    def transaction(self) -> AbstractContextManager[None]: ...

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        """Runs a statement, which has a `?` for each value, in the open transaction."""

    def insert(self, table: str, rows: Sequence[Row]) -> None: ...

    def has_table(self, name: str) -> bool: ...

    def adopt(self) -> None:
        """Sets the database up, once it is known to be a mirror."""

    def tidy(self) -> None:
        """Called when there is nothing to write."""

    def close(self) -> None: ...


def connect(url: str) -> Database:
    with _as_os_error():
        return SQLite(Path(url.removeprefix(SQLITE))) if url.startswith(SQLITE) else PostgreSQL(url)


class SQLite:
    words: ClassVar[Mapping[str, str]] = {"id": "TEXT", "time": "TEXT", "keyed": "WITHOUT ROWID"}

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        # An erased name must not stay in the file's free space.
        self._connection.executescript("PRAGMA secure_delete = ON; PRAGMA cache_size = -16000;")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with _as_os_error(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        return self._connection.execute(statement, values).fetchall()

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        marks = ", ".join("?" * len(rows[0]))
        self._connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def adopt(self) -> None:
        # Readers then never wait. A power cut may lose the last pages, along with their cursor.
        with _as_os_error():
            self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    def tidy(self) -> None:
        """Empties the `-wal`, which holds old names too. If a reader is in the way, it gives up."""
        with _as_os_error():
            self._connection.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE);"
                " PRAGMA busy_timeout = 5000;"
            )

    def close(self) -> None:
        self._connection.close()


class PostgreSQL:
    # Ties on a board go by the bytes of ids, whatever the database's locale.
    words: ClassVar[Mapping[str, str]] = {
        "id": 'TEXT COLLATE "C"',
        "time": "TIMESTAMPTZ",
        "keyed": "",
    }

    def __init__(self, url: str) -> None:
        self._connection = psycopg.connect(
            conninfo_of(url), autocommit=True, prepare_threshold=None, client_encoding="UTF8"
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with _as_os_error(), self._connection.transaction():
            yield

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        cursor = self._connection.execute(statement.replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def has_table(self, name: str) -> bool:
        # Not along the whole search path, where another schema may have another site's mirror.
        query = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
        return bool(self.run(query, [name]))

    def adopt(self) -> None:
        pass

    def tidy(self) -> None:
        pass

    def close(self) -> None:
        self._connection.close()


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, psycopg.Error) as error:
        raise OSError(" ".join(str(error).split())) from None
