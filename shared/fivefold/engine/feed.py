"""Wakes a process's jobs as the streams that they follow grow: a FastStream subscriber for each.

It keeps each stream's newest entries, so Redis sends one only once, however many jobs follow it.
"""

import asyncio
import itertools
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fivefold.engine.streams import Entry, number_of
from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import all_of
from fivefold.runtime.ticks import until_tick
from fivefold.store import reads
from fivefold.store.opening import Store

if TYPE_CHECKING:
    from faststream.redis import RedisBroker

ENTRIES_PER_BATCH = 200

_BLOCK_MS = 4000
_SETTLED_BLOCK_MS = 30_000
"""For a server that cannot move. Where one can, no read may hang on the old one for long."""
_LOOK_SECONDS = 1.0
_LOOKS_PER_CHECK = 5
_ENTRIES_KEPT = 2000
# Each write costs an fsync, during which the store commits no move. A pause makes fewer.
_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE = 0.25


class Feed:
    def __init__(self, store: Store) -> None:
        self.doubts = 0
        """Rises when followers must ask the store, since the feed may be behind it."""
        self._store = store
        self._wakers: Mapping[str, Sequence[Callable[[], None]]] = {}
        self._pauses: Mapping[str, float] = {}
        self._changed = asyncio.Event()
        self._positions: dict[str, bytes] = {}
        self._newest: dict[str, list[Entry]] = {}
        self._pause_until = 0.0
        self._pausing = 0

    def wake_with(
        self, wakers: Mapping[str, Sequence[Callable[[], None]]], pauses: Mapping[str, float] = {}
    ) -> None:
        """From now on, calls these when their stream grows, with at least its pause in between."""
        if wakers.keys() != self._wakers.keys():
            self._changed.set()
        self._wakers, self._pauses = wakers, pauses

    def after(self, log: str, checkpoint: int) -> list[Entry] | None:
        """The next batch of a log, which is empty if none has come. None if the feed lacks it."""
        if (position := self._positions.get(log)) is None:
            return None
        count, newest = number_of(position) - checkpoint, self._newest.get(log, [])
        if not count:
            return []
        # The numbers in a log only rise, so the first shows whether there is a gap.
        if 0 < count <= len(newest) and number_of(newest[-count][0]) == checkpoint + 1:
            return newest[-count:][:ENTRIES_PER_BATCH]
        return None

    async def run(self) -> None:
        log_once = LogOnce("cannot subscribe; jobs follow a second late")
        while True:
            self._changed.clear()
            try:
                if self._wakers:
                    await self._subscribe(list(self._wakers))
                else:
                    await self._changed.wait()
                log_once.reset()
            except Exception as error:
                log_once.warn(error)
                self._start_from({})
                await asyncio.sleep(_LOOK_SECONDS)

    async def _subscribe(self, wanted: list[str]) -> None:
        """Returns when other streams are wanted, or a subscriber may have lost its stream.

        A subscriber keeps its own position and connection, and waits five seconds after an error.
        So after a failover or an outage, a new broker is quicker and surer.
        """
        # A process that follows nothing need not hold FastStream in memory.
        from fivefold.store import brokers

        connection = self._store.connection
        breaks = connection.breaks
        self._start_from(await self._ends(wanted))
        block_ms = _BLOCK_MS if connection.topology.moves else _SETTLED_BLOCK_MS
        broker = brokers.broker_for(connection, block_ms)
        for stream in wanted:
            self._add_subscriber(broker, stream, block_ms)
        async with brokers.started(broker):
            behind: set[tuple[str, bytes]] = set()
            for look in itertools.count(1):
                if await self._is_changed() or connection.breaks != breaks:
                    return
                if look % _LOOKS_PER_CHECK and not (behind or connection.topology.moves):
                    continue
                ends, positions = await self._ends(wanted), self._positions.items()
                was_behind, behind = behind, {(log, at) for log, at in positions if at != ends[log]}
                if was_behind & behind:
                    return

    def _start_from(self, ends: dict[str, bytes]) -> None:
        self._positions, self._newest = ends, {}
        self.doubts += 1
        for stream in self._wakers:
            self._wake(stream)

    def _add_subscriber(self, broker: "RedisBroker", stream: str, block_ms: int) -> None:
        from faststream.redis import StreamSub

        batches = StreamSub(
            stream,
            batch=True,
            max_records=ENTRIES_PER_BATCH,
            polling_interval=block_ms,
            last_id=self._positions[stream].decode(),
        )

        @broker.subscriber(stream=batches, no_reply=True)
        async def take(batch: dict[str, Any]) -> None:
            entries, newest = batch["entries"], self._newest.setdefault(stream, [])
            self._positions[stream] = entries[-1][0]
            newest += entries
            del newest[:-_ENTRIES_KEPT]
            self._wake(stream)
            if len(entries) < ENTRIES_PER_BATCH:
                least = self._pauses.get(stream)
                await (asyncio.sleep(least) if least else self._pause())

    def _wake(self, stream: str) -> None:
        for wake in self._wakers.get(stream, ()):
            wake()

    async def _pause(self) -> None:
        """Busy logs wake together and share an fsync. The more there are, the longer they pause."""
        now = time.monotonic()
        if now >= self._pause_until:
            busy = self._pausing if now < self._pause_until + _LONGEST_PAUSE else 1
            self._pause_until = now + min(busy**2 * _PAUSE_SECONDS, _LONGEST_PAUSE)
            self._pausing = 0
        self._pausing += 1
        await asyncio.sleep(self._pause_until - now)

    async def _ends(self, wanted: list[str]) -> dict[str, bytes]:
        asked = (reads.read_atomically(self._store, [(reads.LAST_ID, one)]) for one in wanted)
        ends = [end if isinstance(end, bytes) else b"0-0" for [end] in await all_of(asked)]
        return dict(zip(wanted, ends, strict=True))

    async def _is_changed(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(until_tick(_LOOK_SECONDS)):
                await self._changed.wait()
        return self._changed.is_set()
