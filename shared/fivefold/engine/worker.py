"""The aggregate worker: for one partition, it loads what a batch needs, decides and commits."""

import time
from collections.abc import Callable
from typing import Any, Generic

import structlog

from fivefold.engine import queue
from fivefold.engine.aggregate import Aggregate, C, S
from fivefold.engine.batch import Batch, is_late
from fivefold.engine.cache import Cache
from fivefold.engine.commit import Conflict, Fence, commit, read_fence
from fivefold.engine.streams import Entry
from fivefold.store import identity
from fivefold.store.opening import Store

Report = Callable[[Batch[Any, Any] | None, float], None]
"""Called with each committed batch and its seconds, or with None for one that lost the fence."""

log = structlog.get_logger()


class Worker(Generic[S, C]):
    def __init__(
        self,
        store: Store,
        aggregate: Aggregate[S, C],
        name: str,
        cached: int,
        report: Report = lambda _batch, _seconds: None,
    ) -> None:
        self.aggregate = aggregate
        self.partition = aggregate.partition
        self.cursor: bytes | None = None
        """The last handled entry of the queue, or None when `locate` has to read it."""
        self._store = store
        self._name = name.encode()
        self._report = report
        self._fence = Fence()
        self._cache = Cache(store, aggregate, cached)
        self._decoder = queue.Decoder[C](aggregate.commands)

    async def locate(self) -> None:
        fence = await read_fence(self._store, self.partition)
        if fence != self._fence:
            await identity.check(self._store)
            self.clear_cache()
        self._fence, self.cursor = fence, fence.cursor

    def clear_cache(self) -> None:
        self.cursor = None
        self._cache.clear()
        self.aggregate.clear_cache()

    async def handle(self, entries: list[Entry]) -> None:
        began, aggregate, states = time.monotonic(), self.aggregate, self._cache.states
        batches, unreadable = self._decoder.unpack(entries)
        now = self._store.clock.store_now()
        commands = [one for batch in batches if not is_late(batch, now) for one in batch.commands]
        touched = {queued.id for queued in commands}
        if cold := [one for one in touched if one not in states and aggregate.owns(one)]:
            await self._cache.load(cold)
        await aggregate.prepare(commands, states)

        decided = Batch(aggregate, self._cache, self._store.clock.now())
        for letter in unreadable:
            decided.dead_letter(*letter)
        for batch in batches:
            decided.take(batch, late=is_late(batch, now))
        fence = Fence(entries[-1][0] + b" " + self._name)
        try:
            await commit(self._store, self.partition, self._fence, fence, decided.writes())
        except Conflict as conflict:
            name = self.partition.name
            log.info("batch refused; reading again", partition=name, reason=str(conflict))
            self.clear_cache()
            self._report(None, 0)
            return
        self._fence, self.cursor = fence, fence.cursor
        self._cache.tidy(touched)
        self._report(decided, time.monotonic() - began)
