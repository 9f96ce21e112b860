"""Runs the archiver: what is old enough leaves Redis, and sooner if room is short."""

import asyncio
import random
from contextlib import suppress
from typing import Any

from fivefold import catalogue
from fivefold.eventstore import archiver, projections, streams
from fivefold.eventstore.archiver import Archivable
from fivefold.eventstore.commit import Conflict
from fivefold.eventstore.partition import Partition
from fivefold.eventstore.projections import Projection
from fivefold.eventstore.subscription import Log, note_stop, withdraw_stop
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import servers
from fivefold_ranking.eviction import evict_up_to
from fivefold_ranking.rater import read_place
from fivefold_ranking.rests import Rests

SHORT_OF_MEMORY = 0.6
"""The share of `maxmemory` past which ended games leave at once."""

_LOOK_SECONDS = 1.0
_LONGEST_REST = 2.0


class Archiving:
    def __init__(self, store: Store, after_seconds: int) -> None:
        self._store = store
        self._after_ms = after_seconds * 1000
        self._is_short = False

    async def watch_memory(self) -> None:
        while True:
            with suppress(StoreError):
                found = await servers(self._store.link)
                self._is_short = any(one.uses_over(SHORT_OF_MEMORY) for one in found)
            await asyncio.sleep(_LOOK_SECONDS)

    async def run(self, partition: Partition, kind: Archivable[Any]) -> None:
        store, log = self._store, Log(partition.name, partition.log)
        complaint = Complaint("cannot archive; trying again", log=log.name)
        may_be_noted, rests = True, Rests(_LOOK_SECONDS, _LONGEST_REST, random.random())
        while True:
            moved = 0
            try:
                moved = await self._step(partition, kind, log)
                if may_be_noted:
                    await withdraw_stop(store, archiver.NAME, log)
                    may_be_noted = False
                complaint.withdraw()
            except Conflict:
                pass
            except Exception as error:
                complaint.make(error, expected=StoreError)
                may_be_noted = True
                with suppress(StoreError):
                    reached = await streams.archived_end(store, log.stream)
                    await note_stop(store, archiver.NAME, log, reached, error)
            if moved < archiver.ENTRIES_PER_STEP:
                await rests.after(0 if self._is_short else moved)

    async def _step(self, partition: Partition, kind: Archivable[Any], log: Log) -> int:
        store = self._store
        followers = [
            one for one in catalogue.PROJECTIONS.values() if log in catalogue.logs_of(store, one)
        ]
        places = await all_of(projections.locate(store, one, [log.name]) for one in followers)
        reached = await streams.archived_end(store, log.stream)
        # Projections that keep up are waited for, so that they never depend on the archive.
        checkpoints = [place for _, place in places] + [(await read_place(store)).checkpoints]
        keeping_up = [one[log.name] for one in checkpoints if one.get(log.name, -1) >= reached]
        limits = min(keeping_up, default=None), store.clock.now() - self._after_ms
        moved = await archiver.step(
            store, partition, kind, *((None, None) if self._is_short else limits)
        )
        await all_of(self._evict(one, log) for one in followers if one.evicts)
        return moved

    async def _evict(self, projection: Projection, log: Log) -> None:
        store = self._store
        eviction = catalogue.evictions_of(store, projection)[log]
        live, places = await projections.locate(store, projection, [log.name, eviction.name])
        end = min(places[log.name], await streams.archived_end(store, log.stream))
        await evict_up_to(store, live, eviction, places[eviction.name], end)
