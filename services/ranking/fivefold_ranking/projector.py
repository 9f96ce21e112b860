"""Carries one log into one projection."""

from contextlib import suppress
from typing import Any

import structlog

from fivefold import declared
from fivefold.engine import projections
from fivefold.engine.projections import Generation, Projection
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import Decoded, Log, decode_batch
from fivefold.features.changes import Changes, Overtaken
from fivefold.features.games.history import LogEntry
from fivefold.runtime import metrics
from fivefold.store.opening import Store

_ENTRIES = metrics.counter(
    "fivefold_ranking_entries", "Log entries taken in.", "type", ("GameFinished",)
)
_DELAY = metrics.Histogram("fivefold_ranking_delay_seconds", "From an event to its projections.")

logger = structlog.get_logger()


async def apply(
    store: Store,
    generation: Generation,
    log: Log,
    after: int,
    batch: Decoded[Any],
    memory: dict[str, Any],
) -> set[str]:
    """Writes the changes and the new checkpoint as one step, or raises `Conflict`.

    Returns the boards that it has written to.
    """
    project = declared.logs_of(store, generation.projection)[log]
    while batch.checkpoint != after:
        changes = Changes(generation, store.time_zone, memory)
        await project(store, dict(zip(batch.numbers, batch.entries, strict=True)), changes)
        with suppress(Overtaken):
            await changes.write(store, log.name, after, batch.checkpoint)
            return changes.written
    return set()


class Projector:
    """A subscription that writes to whichever generation is live."""

    def __init__(self, store: Store, projection: Projection, log: Log) -> None:
        self.name = projection.name
        self._store = store
        self._log = log
        self._generation = Generation(projection, projections.FIRST_GENERATION)
        self._memory: dict[str, Any] = {}
        declaration = declared.projected(projection)
        self._is_watched = declaration.is_watched and declaration.projection == projection

    async def locate(self) -> int:
        projection, name = self._generation.projection, self._log.name
        self._generation, checkpoints = await projections.locate(self._store, projection, [name])
        # It is asked when it is idle, and when the checkpoints may have gone back.
        self._memory = {}
        return checkpoints[name]

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        batch = decode_batch(self._log, checkpoint, entries, self._log.decode)
        await apply(self._store, self._generation, self._log, checkpoint, batch, self._memory)
        # One projection speaks for all, or each entry would be counted several times.
        if self._is_watched:
            self._report([entry for entry in batch.entries if isinstance(entry, LogEntry)])
        if batch.unknown:
            raise batch.unknown

    def _report(self, entries: list[LogEntry]) -> None:
        now = self._store.clock.now()
        for entry in entries:
            kind = type(entry.event).__name__
            _ENTRIES.labels(kind).inc()
            _DELAY.observe(max(0, now - entry.event.at) / 1000)
            logger.info("event projected", command=entry.command.hex(), type=kind, game=entry.game)
