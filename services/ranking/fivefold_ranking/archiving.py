"""Runs the archiver: what is old enough leaves Redis, and sooner if room is short."""

import random
import time
from contextlib import suppress
from functools import partial
from typing import Any

from fivefold import declared, features
from fivefold.engine import archiver, projections, streams
from fivefold.engine.archiver import Archivable
from fivefold.engine.job import SWEEP_SECONDS, Job, Progress
from fivefold.engine.partition import Partition
from fivefold.engine.projections import Projection
from fivefold.engine.subscription import Log, decode_batch
from fivefold.engine.throttle import Throttle
from fivefold.features.declaration import History
from fivefold.runtime.tasks import all_of
from fivefold.store.archive import ArchiveDown
from fivefold.store.doubt import SMALL_STEP_MS
from fivefold.store.opening import Store
from fivefold_ranking.eviction import evict_up_to
from fivefold_ranking.memory import Memory

_LOOK_SECONDS = 1.0
_LONGEST_PAUSE = 2.0
_SWEEP_SECONDS = 60
"""With nothing to move, it still finishes this often what a crash may have left."""


def archiving(store: Store, after_seconds: int) -> list[Job]:
    """Makes the archiver's jobs. Their lease is apart, since some workers may have no archive."""
    archiving = _Archiving(store, after_seconds)
    return [
        Job(
            archiver.NAME,
            partial(archiving.step, partition, history),
            part=partition.name,
            follows=[partition.log],
            slot=slot,
            lease=archiver.NAME,
            throttle=Throttle(_LOOK_SECONDS, _LONGEST_PAUSE, phase=random.random()),
        )
        for slot, (partition, history) in enumerate(declared.histories(store).items())
    ]


class _Archiving:
    def __init__(self, store: Store, after_seconds: int) -> None:
        self._store = store
        self._after_ms = after_seconds * 1000
        self._is_short = False
        self._memory = Memory(store)
        self._has_begun = False
        self._sweep_at: dict[Partition, float] = {}

    async def step(self, partition: Partition, history: History) -> Progress:
        if not self._has_begun:
            self._has_begun = True
            # Nothing may be archived for a day, and a mirror would take an empty database.
            with suppress(ArchiveDown):
                await self._store.archive.make_tables()
        self._is_short = bool(await self._memory.limit_if_short())
        moved, kind, log = 0, history.entries, history.log_of(partition)
        # A step that fails leaves no time here, so the next one does all of it again.
        sweep_at = self._sweep_at.pop(partition, 0)
        if self._is_short or time.monotonic() > sweep_at or await self._has_old(kind, log):
            moved = await self._move(partition, kind, log)
            sweep_at = time.monotonic() + _SWEEP_SECONDS
        self._sweep_at[partition] = sweep_at
        if moved >= archiver.ENTRIES_PER_STEP:
            return Progress(moved, more=True)
        if self._is_short:
            return Progress(moved, again_in=_LOOK_SECONDS)
        # What is left waits for its age, or for a projection.
        is_soon = moved or (self._after_ms < 1000 * SWEEP_SECONDS and await self._waits(partition))
        return Progress(moved, again_in=_LONGEST_PAUSE if is_soon else None)

    def _young(self) -> range:
        # An entry from the future was written by a wrong clock, and must not hold up the rest.
        now = self._store.clock.now()
        return range(now - self._after_ms + 1, now + SMALL_STEP_MS)

    async def _has_old(self, kind: Archivable[Any], log: Log) -> bool:
        """Whether the log in Redis begins with anything but an entry that is too young to move."""
        archived = await streams.archived_end(self._store, log.stream)
        first = await streams.read(self._store, log.stream, archived, 1)
        decoded = decode_batch(log, archived, first, kind.decode).entries
        return bool(first) and not (decoded and kind.time_of(decoded[0]) in self._young())

    async def _waits(self, partition: Partition) -> bool:
        return bool(await self._store.connection.one(partition.log, "XLEN", partition.log))

    async def _move(self, partition: Partition, kind: Archivable[Any], log: Log) -> int:
        store = self._store
        followers = [
            one for one in declared.projections().values() if log in declared.logs_of(store, one)
        ]
        located = await all_of(projections.locate(store, one, [log.name]) for one in followers)
        archived = await streams.archived_end(store, log.stream)
        # Projections that keep up are waited for, so that they never depend on the archive.
        checkpoints = [found[log.name] for _, found in located]
        for feature in features.declared():
            checkpoints += [(await read(store)).get(log, -1) for read in feature.readers.values()]
        keeping_up = [checkpoint for checkpoint in checkpoints if checkpoint >= archived]
        until, young = min(keeping_up, default=None), self._young()
        moved = await archiver.step(
            store, partition, kind, *((None, None) if self._is_short else (until, young))
        )
        await all_of(self._evict(one, log) for one in followers if one.evicts)
        return moved

    async def _evict(self, projection: Projection, log: Log) -> None:
        store = self._store
        eviction = declared.evictions_of(store, projection)[log]
        live, checkpoints = await projections.locate(store, projection, [log.name, eviction.name])
        end = min(checkpoints[log.name], await streams.archived_end(store, log.stream))
        await evict_up_to(store, live, eviction, checkpoints[eviction.name], end)
