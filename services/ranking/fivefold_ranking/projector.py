"""Carries one log into one generation of projections."""

import asyncio

import msgspec
import structlog

from fivefold.eventstore import projections, streams
from fivefold.eventstore.commit import Conflict
from fivefold.eventstore.projections import Changes
from fivefold.eventstore.streams import Entry
from fivefold.games import history
from fivefold.games.history import LogEntry
from fivefold.players import accounts
from fivefold.runtime import metrics
from fivefold.store import keys
from fivefold.store.opening import Store
from fivefold_ranking.project import project

ENTRIES_PER_BATCH = 200

_ENTRIES = metrics.counter(
    "fivefold_ranking_entries", "Log entries taken in.", "type", ("GameFinished",)
)
_DELAY = metrics.histogram("fivefold_ranking_delay_seconds", "From an event to its projections.")

log = structlog.get_logger()


async def apply(
    store: Store, generation: keys.Generation, name: str, checkpoint: int, entries: list[Entry]
) -> list[LogEntry]:
    """Writes the changes and the new checkpoint as one step, or raises `Conflict`."""
    changes, taken = Changes(generation), []
    boards = []
    if name == projections.ACCOUNT_LOG:
        found = await store.link.one(generation.boards, "SMEMBERS", generation.boards)
        boards = [board.decode() for board in found]
    for entry_id, fields in entries:
        try:
            if name == projections.ACCOUNT_LOG:
                change = accounts.decode_change(fields[1])
                changes.hide(change.player, change.hidden, boards)
            else:
                entry = history.decode_log_entry(fields[1])
                project(entry, store.time_zone, changes)
                taken.append(entry)
        except (msgspec.DecodeError, ValueError, LookupError, OverflowError, OSError) as error:
            # One damaged entry must not stop every board. `fivefold audit` reports it.
            log.error("skipped a log entry", log=name, entry=entry_id.decode(), reason=str(error))
    await changes.write(store, name, checkpoint, streams.number_of(entries[-1][0]))
    return taken


class Projector:
    """Follows a log for whichever generation is live."""

    def __init__(self, store: Store, name: str, stream: str) -> None:
        self.stream = stream
        self.cursor: bytes | None = None
        self._store = store
        self._name = name
        self._generation = keys.Generation(projections.FIRST_GENERATION)

    async def locate(self) -> None:
        self._generation = await projections.live_generation(self._store)
        checkpoints = await projections.checkpoints(self._store, self._generation)
        self.cursor = b"0-%d" % checkpoints[self._name]

    def forget(self) -> None:
        self.cursor = None

    async def handle(self, entries: list[Entry]) -> None:
        checkpoint = streams.number_of(self.cursor or b"0-0")
        try:
            taken = await apply(self._store, self._generation, self._name, checkpoint, entries)
        except Conflict as refusal:
            log.debug("batch refused; reading again", log=self._name, reason=str(refusal))
            self.forget()
            await asyncio.sleep(0.02)
            return
        self.cursor = entries[-1][0]
        now = self._store.clock.now()
        for entry in taken:
            kind = type(entry.event).__name__
            _ENTRIES.labels(kind).inc()
            _DELAY.observe(max(0, now - entry.event.at) / 1000)
            log.info("event projected", command=entry.command.hex(), type=kind, game=entry.game)
