"""Carries one log into one projection."""

import structlog

from fivefold import ids
from fivefold.catalogue import ACCOUNT_LOG
from fivefold.engine import projections, streams
from fivefold.engine.commit import Conflict
from fivefold.engine.projections import Generation, Projection
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import Decoded, Log, decode_batch
from fivefold.features.boards.rows import BOARDS
from fivefold.features.games import keys as game_keys
from fivefold.features.games.history import LogEntry
from fivefold.features.moderation.actions import Correction
from fivefold.runtime import metrics
from fivefold.store.opening import Store
from fivefold_ranking import corrections
from fivefold_ranking.changes import Changes, Overtaken
from fivefold_ranking.played import Played
from fivefold_ranking.projections import AnyEntry, corrections_in, decoder_for, project_all

Batch = Decoded[AnyEntry]

LONGEST_PAUSE = 1.0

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
    batch: Batch,
    played: Played | None = None,
) -> None:
    """Writes the changes and the new checkpoint as one step, or raises `Conflict`."""
    if found := corrections_in(batch.entries):
        await _correct(store, generation, log, after, batch.checkpoint, found, played)
        return
    changes = Changes(generation, store.time_zone)
    if log == ACCOUNT_LOG:
        await changes.read_boards(store)
    await project_all(store, batch.numbers, batch.entries, changes)
    if batch.checkpoint != after:
        await changes.write(store, log.name, after, batch.checkpoint)


async def _correct(
    store: Store,
    generation: Generation,
    log: Log,
    after: int,
    end: int,
    found: list[Correction],
    played: Played | None,
) -> None:
    names = [str(number) for number in range(store.partitions)]

    async def read_places() -> list[int]:
        request = generation.checkpoint_read(names)
        return projections.checkpoints_in(
            await store.connection.one(generation.checkpoints, *request)
        )

    places = await read_places()
    for one in found:
        place, stream = places[ids.partition_of(one.game)], game_keys.home_of(one.game).log
        # A failover may have left the log shorter than it was.
        if place < one.follows and place < await streams.end(store, stream):
            raise Conflict(f"game {one.game} has not been taken in yet")
    cards = await corrections.cards_for(
        store, Changes(generation, store.time_zone), found, end, played
    )
    while True:
        await cards.read_up_to(places)
        changes = Changes(generation, store.time_zone)
        corrections.project(found, cards, changes)
        changes.standing_still = dict(zip(names, places, strict=True)) if cards.best else {}
        try:
            return await changes.write(store, log.name, after, end)
        except Overtaken:
            places = await read_places()


class Projector:
    """A subscription that writes to whichever generation is live."""

    def __init__(self, store: Store, projection: Projection, log: Log) -> None:
        self.name = projection.name
        self._store = store
        self._log = log
        self._generation = Generation(projection, projections.FIRST_GENERATION)
        self._played = Played(store)

    async def locate(self) -> int:
        projection, name = self._generation.projection, self._log.name
        self._generation, checkpoints = await projections.locate(self._store, projection, [name])
        # It is asked when it is idle, and when the checkpoints may have gone back.
        self._played = Played(self._store)
        return checkpoints[name]

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        batch = decode_batch(self._log, checkpoint, entries, decoder_for(self._log))
        await apply(self._store, self._generation, self._log, checkpoint, batch, self._played)
        # One projection speaks for all, or each entry would be counted several times.
        if self._generation.projection == BOARDS:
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
