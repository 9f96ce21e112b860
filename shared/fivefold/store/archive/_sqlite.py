"""A connection to SQLite, with a thread of its own."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from fivefold.store.archive._connection import Row, Step

T = TypeVar("T")

# On the default 4 KB pages, a game's events would leave a third of each page empty.
_SETTINGS = (
    "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
    " PRAGMA cache_size = -16000;"
)
_BUSY_SECONDS = 20


class SQLite:
    words: ClassVar = {"text": "TEXT", "bytes": "BLOB", "keyed": "WITHOUT ROWID"}

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = _file_at(path)
        self._thread = ThreadPoolExecutor(1, "archive")
        self._database: sqlite3.Connection | None = None

    @classmethod
    async def open(cls, path: Path, create: bool) -> Self | None:
        """None if there is no such file."""
        if not path.exists():
            if not create:
                return None
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
        return cls(path)

    def is_stale(self) -> bool:
        """A file that has been moved or deleted still takes writes, which nobody would find."""
        try:
            return _file_at(self._path) != self._file
        except OSError:
            return True

    async def fetch(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        return await self._run(lambda database: database.execute(statement, values).fetchall())

    async def transact(self, steps: Sequence[Step]) -> None:
        def write(database: sqlite3.Connection) -> None:
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statement, rows in steps:
                    if list(rows) == [()]:
                        database.execute(statement)
                    else:
                        database.executemany(statement, rows)

        await self._run(write)

    async def has_table(self, name: str) -> bool:
        return bool(await self.fetch("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    async def has_other_users(self) -> bool:
        return False

    def close(self) -> None:
        if self._database:
            self._thread.submit(self._database.close)
        self._thread.shutdown(wait=False)

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await asyncio.wrap_future(self._thread.submit(lambda: work(self._opened())))
        except sqlite3.Error as error:
            raise OSError(str(error)) from None

    def _opened(self) -> sqlite3.Connection:
        if self._database is None:
            uri = f"{self._path.as_uri()}?mode=rw"
            self._database = sqlite3.connect(
                uri, timeout=_BUSY_SECONDS, isolation_level=None, uri=True
            )
            _configure(self._database)
        return self._database


def _configure(database: sqlite3.Connection) -> None:
    """When two connections switch a new file to WAL at once, SQLite refuses one without waiting."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.executescript(_SETTINGS)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _file_at(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_dev, found.st_ino
