"""A connection to SQLite, with a thread of its own."""

import asyncio
import os
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, NamedTuple, Self, TypeVar

from fivefold.store.archive import _wal
from fivefold.store.archive._connection import Row, Step

T = TypeVar("T")

_SETTINGS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -16000;"
# On the default 4 KB pages, a game's events would leave a third of each page empty.
_LAYOUT = "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;"


class _Files(NamedTuple):
    """What stands under the archive's names."""

    inodes: tuple[int | None, ...]
    """Those of the main file, the `-wal` and the `-shm`."""
    changed: int | None
    vouched: int | None = None
    """The time of the `-wal`, which each write sets to the time that it left on the main file."""


class SQLite:
    words: ClassVar = {"text": "TEXT", "bytes": "BLOB", "keyed": "WITHOUT ROWID"}

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files = _files_at(path)
        self._thread = ThreadPoolExecutor(1, "archive")
        self._database: sqlite3.Connection | None = None

    @classmethod
    async def open(cls, path: Path, create: bool) -> Self | None:
        """Opens the file, or returns None if there is none."""
        if not path.exists():
            if not create:
                return None
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
        # SQLite keeps its other files beside the one that a link leads to.
        return cls(path.resolve())

    def is_stale(self) -> bool:
        """Whether the files were deleted or overwritten, which SQLite would not notice."""
        found = _files_at(self._path)
        if None in found.inodes or found.inodes != self._files.inodes:
            return True
        if found.changed in (self._files.changed, found.vouched):
            self._files = found
            return False
        # A write that is under way has not vouched for its change yet.
        return not _wal.has_writer(self._path) and _files_at(self._path) == found

    async def fetch(self, statement: str, values: Sequence[object] = ()) -> list[Row]:
        return await self._run(lambda database: database.execute(statement, values).fetchall())

    async def transact(self, steps: Sequence[Step]) -> None:
        def write(database: sqlite3.Connection) -> None:
            with _wal.sole_writer(self._path):
                self._check_in_place()
                _wal.checkpoint(database)
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    _wal.count_write(database)
                    for statement, rows in steps:
                        if list(rows) == [()]:
                            database.execute(statement)
                        else:
                            database.executemany(statement, rows)
                _wal.checkpoint(database)
                self._files = self._check_in_place()
                _wal.vouch(self._path)

        await self._run(write)

    async def has_table(self, name: str) -> bool:
        return bool(await self.fetch("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    async def has_other_users(self) -> bool:
        return False

    async def aclose(self) -> None:
        closed = self._thread.submit(self._close)
        self._thread.shutdown(wait=False)
        await asyncio.wrap_future(closed)

    def _close(self) -> None:
        if self._database:
            self._database.close()

    def _check_in_place(self) -> _Files:
        if (found := _files_at(self._path)).inodes != self._files.inodes:
            raise OSError("one of its files was deleted or replaced during a write")
        return found

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await asyncio.wrap_future(self._thread.submit(lambda: work(self._opened())))
        except sqlite3.Error as error:
            raise OSError(str(error)) from None

    def _opened(self) -> sqlite3.Connection:
        if self._database is None:
            before = _files_at(self._path)
            _wal.check(self._path)
            database = self._database = _wal.connect(self._path, "mode=rw")
            database.executescript(_SETTINGS)
            if database.execute("PRAGMA journal_mode").fetchone() != ("wal",):
                with _wal.sole_writer(self._path):
                    database.executescript(_LAYOUT)
            # The first read opens the other two files.
            database.execute("PRAGMA user_version").fetchall()
            others = _files_at(self._path).inodes[1:]
            self._files = _Files((before.inodes[0], *others), before.changed)
        return self._database


def _files_at(path: Path) -> _Files:
    found = [_stat(Path(f"{path}{suffix}")) for suffix in ("", "-wal", "-shm")]
    inodes = tuple(one.st_ino if one else None for one in found)
    changed, vouched = (one.st_mtime_ns if one else None for one in found[:2])
    return _Files(inodes, changed, vouched)


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
