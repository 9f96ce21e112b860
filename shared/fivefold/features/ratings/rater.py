"""Gives rated games one order: it appends each to the rating stream as it moves its checkpoints.

It needs the ratings as they stand, and takes them from their projection once that has caught up.
"""

import heapq
import secrets
from typing import NamedTuple

from fivefold.engine import streams
from fivefold.engine.commit import Conflict, Fence, Writes, commit
from fivefold.engine.job import Job, Progress
from fivefold.engine.subscription import Log, UnknownEntry, decode_batch, note_stop
from fivefold.engine.throttle import Throttle
from fivefold.features.changes import LONGEST_PAUSE
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.history import LogEntry
from fivefold.features.moderation import actions, record, unrating
from fivefold.features.moderation.actions import Correction
from fivefold.features.ratings import career, eligibility, entries
from fivefold.features.ratings import history as ratings
from fivefold.features.ratings.corrections import Careers, Rerating, changes_of
from fivefold.features.ratings.entries import Duel, Entry
from fivefold.features.ratings.history import PARTITION
from fivefold.runtime.tasks import all_of, both
from fivefold.store import reads
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

_PAGE = 1000
_GAMES_REPLAYED = 10_000
"""Once its corrections have read this many, a step leaves the rest to the next."""
_LOOK_SECONDS = 0.2
_PROJECTION_BEHIND = "the ratings' projection is behind"


class Position(NamedTuple):
    """How far the rater has come, as of one moment."""

    fence: Fence
    end: int
    checkpoints: dict[str, int]


def logs_of(store: Store) -> list[Log]:
    return [*history.logs(store), record.LOG]


async def read_checkpoints(store: Store) -> dict[Log, int]:
    stored = await store.connection.read_hash(PARTITION.checkpoints)
    return {log: int(stored.get(log.name.encode(), 0)) for log in logs_of(store)}


async def read_position(store: Store) -> Position:
    requests = [
        ("GET", PARTITION.cursor),
        (reads.LAST_ID, PARTITION.log),
        ("HGETALL", PARTITION.checkpoints),
    ]
    fence, last, pairs = await reads.read_undamaged(store, requests, "the rating stream")
    stored = fields_in(pairs)
    checkpoints = {log.name: int(stored.get(log.name.encode(), 0)) for log in logs_of(store)}
    return Position(Fence(fence or b""), streams.number_of(last), checkpoints)


def rating(store: Store) -> Job:
    async def rate() -> Progress:
        taken = await step(store)
        # A correction may have waited for what this step took in.
        return Progress(taken, taken >= _PAGE, LONGEST_PAUSE if 0 < taken < _PAGE else None)

    logs = [log.stream for log in logs_of(store)]
    return Job(ratings.RATER, rate, follows=logs, throttle=Throttle(_LOOK_SECONDS, LONGEST_PAUSE))


async def step(store: Store) -> int:
    """Takes in what has gathered, and says how many log entries that was.

    Raises `Conflict` while it has to wait for the ratings' projection.
    """
    position = await read_position(store)
    advanced = dict(position.checkpoints)
    duels, (corrections, hindrance) = await both(
        _next_duels(store, advanced), _next_corrections(store, position.checkpoints, advanced)
    )
    if advanced == position.checkpoints:
        if hindrance:
            raise hindrance
        return 0
    touched = [*duels, *(one.duel for one in corrections)]
    wanted = list({(player, duel.rules) for duel in touched for player in duel.players})
    projected, found = await ratings.read_at_checkpoint(store, wanted)
    if projected != position.end:
        raise Conflict(_PROJECTION_BEHIND)
    standing, writes = dict(zip(wanted, found, strict=True)), Writes()

    def append(entry: Entry) -> None:
        writes.append(PARTITION.log, streams.encode(entry))
        for player, rating in zip(entry.duel.players, entry.after, strict=True):
            standing[player, entry.duel.rules] = rating

    def before(duel: Duel) -> tuple[entries.Rating, ...]:
        return tuple(standing[player, duel.rules] for player in duel.players)

    for one in corrections:
        append(career.corrected(one.duel, one.kind, one.at, before(one.duel), one.careers))
    for duel in duels:
        append(entries.played(duel, before(duel)))
    for name, number in advanced.items():
        writes.fields[PARTITION.checkpoints, name] = b"%d" % number
    await commit(
        store, PARTITION, position.fence, Fence(b"0-1 " + secrets.token_hex(8).encode()), writes
    )
    return sum(advanced.values()) - sum(position.checkpoints.values())


async def _next_duels(store: Store, advanced: dict[str, int]) -> list[Duel]:
    """Returns the next duels in the order of their ends, so that they are rated as played."""
    logs = history.logs(store)
    pages = await all_of(streams.read(store, log.stream, advanced[log.name], _PAGE) for log in logs)
    timed: list[list[tuple[int, str, int, LogEntry]]] = []
    ends, stops_at = {}, {}
    for log, page in zip(logs, pages, strict=True):
        batch = decode_batch(log, advanced[log.name], page, history.decode_log_entry)
        await _note_if_stopped(store, log, batch.checkpoint, batch.unknown)
        numbered = zip(batch.numbers, batch.entries, strict=True)
        timed.append([(entry.event.at, log.name, number, entry) for number, entry in numbered])
        ends[log.name] = batch.checkpoint
        stops_at[log.name] = len(page) == _PAGE and batch.numbers and batch.numbers[-1]
    taken = []
    for _, name, number, entry in heapq.merge(*timed):
        advanced[name] = number
        taken.append(entry)
        # That log may hold more that come before the others'.
        if number == stops_at[name]:
            break
    else:
        advanced |= ends
    duels = await eligibility.rated_duels(store, taken)
    # A change that a ban would undo at once is never made, so that nobody is shown it.
    unrated = await unrating.among(store, [duel.game for duel in duels])
    return [duel for duel in duels if duel.game not in unrated]


async def _next_corrections(
    store: Store, rated: dict[str, int], advanced: dict[str, int]
) -> tuple[list[Rerating], Exception | None]:
    """Returns the next corrections, and why one has to wait, if so."""
    log, found, careers = record.LOG, list[Rerating](), Careers(store)
    page = await streams.read(store, log.stream, rated[log.name], _PAGE)
    batch = decode_batch(log, rated[log.name], page, actions.decode)
    await _note_if_stopped(store, log, batch.checkpoint, batch.unknown)
    try:
        for number, action in zip(batch.numbers, batch.entries, strict=True):
            if careers.games_read > _GAMES_REPLAYED:
                return found, None
            if (one := action.correction) and any(changes_of(one)):
                await _check_caught_up(store, one, rated)
                found += await careers.reratings(one, action.at)
            advanced[log.name] = number
    except (ArchiveDown, Conflict) as hindrance:
        return found, hindrance
    advanced[log.name] = batch.checkpoint
    return found, None


async def _check_caught_up(store: Store, one: Correction, rated: dict[str, int]) -> None:
    partition = game_keys.partition_of(one.game)
    # A failover may have left the log shorter than it was.
    if rated[partition.name] < min(one.follows, await streams.end(store, partition.log)):
        raise Conflict("the game's own end has not been rated")
    if (await ratings.read_at_checkpoint(store, []))[0] != await streams.end(store, PARTITION.log):
        raise Conflict(_PROJECTION_BEHIND)


async def _note_if_stopped(
    store: Store, log: Log, checkpoint: int, unknown: UnknownEntry | None
) -> None:
    if unknown:
        await note_stop(store, ratings.RATER, log, checkpoint, unknown)
