"""Reads and writes the archive. Every connection first checks that it is the right one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import structlog

from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import stop
from fivefold.runtime.ticks import until_tick
from fivefold.store import keys
from fivefold.store.archive import _pairing, _schema
from fivefold.store.archive._connection import Connection, Row, Step
from fivefold.store.archive._errors import Ahead, ArchiveDown, WrongArchive
from fivefold.store.archive._pairing import RESTORING, Owner
from fivefold.store.archive._urls import OFF, SQLITE, shown_archive
from fivefold.store.connection import Connection as Redis
from fivefold.store.errors import StoreError
from fivefold.store.meta import ARCHIVE, write_even_if_full

T = TypeVar("T")

_WRITE_SECONDS = 30
_PROBE_SECONDS = 0.25
_WATCH_SECONDS = 1
_FIRST_WITH_SLEEP = 4
"""A version of the schema."""

log = structlog.get_logger()


class _Line:
    """One connection, and the calls that wait for it."""

    def __init__(self, writes: bool, seconds: float) -> None:
        self.writes = writes
        self.seconds = seconds
        self.turn = asyncio.Lock()
        self.connection: Connection | None = None
        self.closing: set[asyncio.Task[None]] = set()

    def is_stale(self) -> bool:
        return self.connection is not None and self.connection.is_stale()

    def close(self) -> None:
        """Keeps no caller waiting for a database that may not answer."""
        if self.connection:
            task = asyncio.create_task(self.connection.aclose())
            self.closing.add(task)
            task.add_done_callback(self.closing.discard)
        self.connection = None


class Archive:
    """The SQL archive. After a failed read, others fail at once until it is back."""

    def __init__(self, url: str, redis: Redis, owner: Owner, patience: float) -> None:
        self.url = url
        self.id: str | None = None
        self._may_be_ahead = False
        self._redis = redis
        self._owner = owner
        self._where = shown_archive(url)
        self._reader, self._writer = _Line(False, patience), _Line(True, _WRITE_SECONDS)
        self._trouble: ArchiveDown | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._watcher: asyncio.Task[None] | None = None

    @property
    def is_on(self) -> bool:
        return self.url != OFF

    async def fetch(self, statement: str, *values: object) -> list[Row]:
        """Reads rows that Redis says have been archived. Raises `ArchiveDown`."""

        async def read(connection: Connection | None) -> list[Row]:
            if connection is None:
                raise ArchiveDown(f"The archive {self._where} is empty.")
            return await connection.fetch(statement, list(map(_storable, values)))

        return await self._read(read)

    async def check(self) -> None:
        """Raises `WrongArchive` unless it is this store's, and as far on as the store says."""
        await self._read(self._check_again)

    async def upgrade(self) -> None:
        """Brings the schema up to date however long that takes, once the store's format is."""
        async with self._reader.turn:
            self._reader.close()
            await self._attempt(self._reader, self._check_again, awaited=False)

    async def write(self, steps: Sequence[Step]) -> None:
        """Runs the statements in one durable transaction."""

        async def write(connection: Connection | None) -> None:
            assert connection
            await connection.transact([step for step in steps if step[1]])

        await self._use(self._writer, write)

    async def make_tables(self) -> None:
        """Gives a new archive its tables, but binds it to no store yet."""
        if self.is_on and not await self._redis.one(keys.META, "HEXISTS", keys.META, ARCHIVE):
            async with (
                self._writer.turn,
                self._unchecked() as connection,
                asyncio.timeout(_WRITE_SECONDS),
            ):
                if not await _schema.version_of(connection):
                    await self._migrate(connection, 0)

    async def pair(self) -> None:
        """Binds the archive to the store. Call it before anything leaves Redis."""
        await self._use(self._writer, self._check_again)
        redis, key = self._redis, keys.META
        assert self.id
        if not await redis.one(key, "HEXISTS", key, ARCHIVE):
            await write_even_if_full(redis, "HSETNX", key, ARCHIVE, self.id, confirmed=True)
            # Another process may have paired the store with another archive first.
            await self._use(self._writer, self._check_again)

    async def begin_restore(self, own: Sequence[int], plain: Iterable[str]) -> None:
        """Takes one with no history, or empties one with an unfinished restore's `own` epoch."""
        self._owner = self._owner._replace(epoch=RESTORING)
        async with self._unchecked() as connection, asyncio.timeout(_WRITE_SECONDS):
            await self._empty(connection, own, plain)

    async def end_restore(self, epoch: int) -> None:
        # Epochs only rise, so this cannot undo a later restore if it arrives late.
        await self.write([("UPDATE identity SET epoch = ? WHERE epoch < ?", [(epoch, epoch)])])
        self._owner = self._owner._replace(epoch=epoch)

    async def accept_ahead(self) -> None:
        """For a repair, which must read sleeping games before it drops what the store has lost."""
        self._may_be_ahead = True
        while isinstance(self._trouble, Ahead):
            await asyncio.sleep(_PROBE_SECONDS)

    async def has_other_users(self) -> bool:
        async with self._unchecked() as connection:
            return await connection.has_other_users()

    async def drop_past(
        self,
        progress: dict[str, int],
        plain: Iterable[str],
        ends: Callable[[str, bytes], str | None],
    ) -> dict[str, int]:
        """For a repair: deletes what came after these positions, and counts each log's streams.

        `plain` are the features' tables, and `ends` gives the stream that a log's entry ends.
        """
        positions, past = list(progress.items()), "log = ? AND number > ?"
        async with self._unchecked() as connection:
            ended = {}
            for log, number in positions:
                entries = await connection.fetch(
                    f"SELECT entry FROM logs WHERE {past}", (log, number)
                )
                ended[log] = [(one,) for (entry,) in entries if (one := ends(log, entry))]
            steps: list[Step] = [
                ("DELETE FROM streams WHERE id = ?", one) for one in ended.values() if one
            ]
            steps += [
                (f"DELETE FROM {t} WHERE {past}", positions) for t in ("progress", "logs", *plain)
            ]
            steps.append(("INSERT INTO progress VALUES (?, ?) ON CONFLICT DO NOTHING", positions))
            await connection.transact(steps)
        return {log: len(some) for log, some in ended.items()}

    async def aclose(self) -> None:
        if self._tasks:
            await stop(*self._tasks)
        self._reader.close()
        self._writer.close()
        if closing := self._reader.closing | self._writer.closing:
            await asyncio.wait(closing)

    @asynccontextmanager
    async def _unchecked(self) -> AsyncIterator[Connection]:
        try:
            connection = await self._open(create=True)
            assert connection
            async with aclosing(connection):
                yield connection
        except OSError as error:
            raise self._down(error) from None

    async def _empty(
        self, connection: Connection, own: Sequence[int], plain: Iterable[str]
    ) -> None:
        version = await _schema.version_of(connection)
        if version and await _has_history(connection, version):
            found = await connection.fetch("SELECT store, epoch FROM identity")
            if not any(found == [(self._owner.store, epoch)] for epoch in own):
                raise WrongArchive(
                    f"The archive {self._where} holds history, and a restore needs an empty one."
                    " Name a new file or database with --archive-url."
                )
        await _schema.migrate(connection, version)
        tables = ("identity", "progress", "logs", "streams", "sleeping", "sleep_progress", *plain)
        await connection.transact([(f"DELETE FROM {table}", [()]) for table in tables])

    async def _read(self, work: Callable[[Connection | None], Awaitable[T]]) -> T:
        # In a task of its own, so that a caller who is slow or gone does not keep the connection.
        return await asyncio.shield(self._start(self._read_unless_down(work)))

    async def _read_unless_down(self, work: Callable[[Connection | None], Awaitable[T]]) -> T:
        async with self._reader.turn:
            if self._trouble:
                raise type(self._trouble)(str(self._trouble))
            try:
                return await self._attempt(self._reader, work)
            except ArchiveDown as trouble:
                self._trouble = trouble
                self._start(self._until_back())
                raise

    async def _until_back(self) -> None:
        log_once = LogOnce("cannot read the archive")
        while self._trouble:
            await asyncio.sleep(_PROBE_SECONDS)
            log_once.warn(self._trouble)
            try:
                await self._attempt(self._reader, self._check_again, awaited=False)
                self._trouble = None
            except ArchiveDown as again:
                self._trouble = again
            except StoreError:
                continue
        log.info("the archive is back")

    async def _watch(self) -> None:
        """Keeps checking, so that an idle process also closes lost files and logs their loss."""
        while True:
            await asyncio.sleep(until_tick(_WATCH_SECONDS))
            if not self._writer.turn.locked() and self._writer.is_stale():
                self._writer.close()
            if not self._trouble and not self._reader.turn.locked() and self._reader.is_stale():
                with suppress(StoreError):
                    await self.check()

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        with suppress(asyncio.CancelledError):
            task.exception()  # Seen, also if its caller has gone.

    async def _use(self, line: _Line, work: Callable[[Connection | None], Awaitable[T]]) -> T:
        async with line.turn:
            return await self._attempt(line, work)

    async def _attempt(
        self, line: _Line, work: Callable[[Connection | None], Awaitable[T]], awaited: bool = True
    ) -> T:
        """One that nobody waits for has the time to pass silent hosts, or to reach a far one."""
        seconds = line.seconds if awaited else None
        try:
            if line.is_stale():
                line.close()
            if not line.connection:
                await self._connect(line, seconds)
            async with asyncio.timeout(seconds or _WRITE_SECONDS):
                return await work(line.connection)
        except BaseException as error:
            line.close()
            if isinstance(error, OSError):
                raise self._down(error) from None
            raise

    async def _connect(self, line: _Line, seconds: float | None) -> None:
        """Leaves no connection if there is no archive yet, and the store needs none."""
        # Logging in takes a few round trips, and the check some more, so each has its own limit.
        async with asyncio.timeout(seconds):
            expected = await _pairing.read_expected(self._redis, self._owner)
            line.connection = await self._open(line.writes and not expected.archive, line.seconds)
        async with asyncio.timeout(seconds or _WRITE_SECONDS):
            version = await self._prepare(line, expected)
        # An older process would fail on a newer schema. The store's migration waits for them all.
        if 0 < version < _schema.LATEST and not expected.is_older:
            async with asyncio.timeout(seconds), self._unchecked() as unlimited:
                await self._migrate(unlimited, version)
        if line.connection and not self._watcher:
            self._watcher = self._start(self._watch())

    async def _prepare(self, line: _Line, expected: _pairing.Expected) -> int:
        """Checks that it is this store's, or claims a new one. Gives its schema's version."""
        connection = line.connection
        version = await _schema.version_of(connection) if connection else 0
        if not connection or not version:
            state = "is empty" if connection else "does not exist"
            what = f"{self._where} {state}" if self.is_on else "this process has none"
            _pairing.check_none_is_needed(expected, what)
            if not (connection and line.writes):
                line.close()
                return 0
            if not await self._migrate(connection, version):
                line.close()
                await self._connect(line, None)
                return _schema.LATEST
            version = _schema.LATEST
        await self._check_again(connection)
        if line.writes and not self.id:
            await _pairing.claim(connection, self._owner)
            await self._check_again(connection)
        return version

    async def _migrate(self, connection: Connection, version: int) -> bool:
        """Returns False if another process has got there first, which spoils this connection."""
        try:
            await _schema.migrate(connection, version)
        except OSError:
            if await self._schema_version() <= version:
                raise
            return False
        return True

    async def _schema_version(self) -> int:
        if not (connection := await self._open(create=False)):
            return 0
        async with aclosing(connection):
            return await _schema.version_of(connection)

    async def _check_again(self, connection: Connection | None) -> None:
        if connection:
            expected = await _pairing.read_expected(self._redis, self._owner)
            self.id = await _pairing.check(
                connection,
                self._redis,
                self._owner,
                expected,
                self._where,
                may_be_ahead=self._may_be_ahead,
            )

    async def _open(self, create: bool, seconds: float = 0) -> Connection | None:
        # Imported on first need, since most processes use only one of them.
        if self.url.startswith(SQLITE):
            from fivefold.store.archive._sqlite import SQLite

            return await SQLite.open(Path(self.url.removeprefix(SQLITE)), create)
        if self.is_on:
            from fivefold.store.archive._postgres import PostgreSQL

            return await PostgreSQL.open(self.url, seconds)
        return None

    def _down(self, error: OSError) -> ArchiveDown:
        return ArchiveDown(f"Cannot use the archive {self._where}: {str(error) or 'no answer'}")


async def _has_history(connection: Connection, version: int) -> bool:
    """Games may go to sleep, and boards be packed, long before any log entry is archived."""
    sources = ["progress WHERE number > 0"]
    if version >= _FIRST_WITH_SLEEP:
        sources += ("sleeping", "packed_boards")
    return any([await connection.fetch(f"SELECT 1 FROM {one} LIMIT 1") for one in sources])


def _storable(value: object) -> object:
    """PostgreSQL refuses a NUL. No stored text has one, so it compares as the next character."""
    return value.replace("\0", "\1") if isinstance(value, str) else value
