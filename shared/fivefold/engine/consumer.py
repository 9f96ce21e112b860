"""Feeds workers from their queues, each from its stored cursor.

One XREAD covers all of a process's partitions, but in a Cluster each needs its own.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from fivefold.engine.streams import Entry
from fivefold.engine.worker import Worker
from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import all_of
from fivefold.runtime.ticks import until_tick
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_BATCHES_PER_READ = 32
_BLOCK_SECONDS = 0.5
_SETTLED_BLOCK_SECONDS = 2.0
_RECHECK_SECONDS = 10.0
_RETRY_SECONDS = 0.1


class Consumer:
    def __init__(self, store: Store, workers: Sequence[Worker[Any, Any]]) -> None:
        shared = _Reader(store, "queues", len(workers))
        self._fed: Sequence[Worker[Any, Any]] = ()
        self._readers = {
            worker: _Reader(store, worker.partition.name, 1)
            if store.connection.topology.cluster
            else shared
            for worker in workers
        }

    def feed(self, workers: Sequence[Worker[Any, Any]]) -> None:
        """Reads commands for these workers from now on, and for no others."""
        self._fed = workers
        for reader in set(self._readers.values()):
            own = (worker for worker in workers if self._readers[worker] is reader)
            reader.wanted = {worker.partition.commands.encode(): worker for worker in own}

    @asynccontextmanager
    async def feeding(self, worker: Worker[Any, Any]) -> AsyncIterator[None]:
        self.feed([*self._fed, worker])
        try:
            yield
        finally:
            self.feed([one for one in self._fed if one is not worker])

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for reader in set(self._readers.values()):
                tasks.create_task(reader.run())


class _Reader:
    """Queues that one XREAD can cover."""

    def __init__(self, store: Store, name: str, queues: int) -> None:
        """`queues` is how many it may be given."""
        self.wanted: dict[bytes, Worker[Any, Any]] = {}
        """Replaced, never changed, so that a read under way keeps its own."""
        self._store = store
        self._name = name
        self._queues = queues
        self._reading = self.wanted
        self._recheck_at = 0.0
        self._breaks = store.connection.breaks
        self._failed = False
        self._log_once = LogOnce("cannot work; trying again")

    async def run(self) -> None:
        handling: list[asyncio.Task[None]] = []
        try:
            while True:
                for queue, entries in await self._read():
                    handling.append(asyncio.create_task(self._handle(queue, entries)))
                    # Each commit goes out at once, and Redis works on it while the next is decided.
                    await asyncio.sleep(0)
                while handling:
                    await asyncio.shield(handling[-1])
                    handling.pop()
        finally:
            await all_of(handling)

    async def _read(self) -> list[tuple[bytes, list[Entry]]]:
        if self._reading is not self.wanted:
            for queue in self._reading.keys() - self.wanted.keys():
                self._reading[queue].clear_cache()
            self._reading = self.wanted
        if self._failed or not self._reading:
            self._failed = False
            await asyncio.sleep(_RETRY_SECONDS)
            return []
        workers = list(self._reading.values())
        try:
            await self._locate(workers)
            # A read must end soon if a queue may be added, or the server may move.
            is_settled = len(workers) == self._queues and not self._store.connection.topology.moves
            block = until_tick(_SETTLED_BLOCK_SECONDS if is_settled else _BLOCK_SECONDS)
            request = ("XREAD", "COUNT", _BATCHES_PER_READ, "BLOCK", int(block * 1000), "STREAMS")
            cursors = [worker.cursor or b"0-0" for worker in workers]
            [found] = await self._store.connection.read(
                workers[0].partition.commands,
                [(*request, *self._reading, *cursors)],
                reader=self._name,
            )
        except StoreError as error:
            self._fail(error)
            return []
        if not found:
            self._log_once.reset()
        return found or []

    async def _locate(self, workers: list[Worker[Any, Any]]) -> None:
        # Now and then even a known cursor is read again: a failover may have moved it.
        breaks = self._store.connection.breaks
        recheck = breaks != self._breaks or time.monotonic() >= self._recheck_at
        if lost := [worker for worker in workers if recheck or worker.cursor is None]:
            await all_of(worker.locate() for worker in lost)
        if recheck:
            self._breaks, self._recheck_at = breaks, time.monotonic() + _RECHECK_SECONDS

    async def _handle(self, queue: bytes, entries: list[Entry]) -> None:
        worker = self._reading[queue]
        try:
            await worker.handle(entries)
        except Exception as error:
            worker.clear_cache()
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._failed = True
        self._log_once.warn(error, expected=StoreError)
