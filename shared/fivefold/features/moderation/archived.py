"""Keeps the archive's `games` and `seats` marked with what operators have made of them.

A game can be corrected before or after it is archived. So each correction goes to the table
`corrections` first, and whoever writes either side copies the marks in the same transaction.
"""

from collections.abc import Iterable, Iterator, Sequence

from fivefold.engine import archiver, streams
from fivefold.engine.job import Job, Progress
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Correction
from fivefold.features.moderation.counted import marks
from fivefold.store import keys, meta
from fivefold.store.archive import Row, Step
from fivefold.store.opening import Store

UNMARKED_GAME = (False, False)
UNMARKED_SEAT = (False, True, True)

_NOTE = (
    "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (game, player) DO UPDATE"
    " SET number = excluded.number, voided = excluded.voided, unrated = excluded.unrated,"
    " disqualified = excluded.disqualified, counts = excluded.counts,"
    " result_counts = excluded.result_counts WHERE corrections.number < excluded.number"
)
_MARK = (
    "UPDATE games SET voided = one.voided, unrated = one.unrated FROM corrections AS one"
    " WHERE one.game = games.id",
    "UPDATE seats SET disqualified = one.disqualified, counts = one.counts,"
    " result_counts = one.result_counts FROM corrections AS one JOIN games ON id = one.game"
    " WHERE (seats.player, seats.opened_at, seats.game) = (one.player, games.opened_at, one.game)",
)
_START_OVER = (
    "UPDATE corrections SET voided = FALSE, unrated = FALSE, disqualified = FALSE, counts = TRUE,"
    " result_counts = TRUE",
    *(f"{one} AND one.game IN (SELECT game FROM corrections)" for one in _MARK),
    "DELETE FROM corrections",
    "UPDATE record_checkpoint SET number = 0, entry = NULL",
)
# Each archiver holds its log's row while it inserts games, so neither side misses the other.
_WAIT_FOR_ARCHIVER = (
    "INSERT INTO progress VALUES (?, 0) ON CONFLICT (log) DO UPDATE SET number = progress.number"
)
_ADVANCE = "UPDATE record_checkpoint SET number = ?, entry = ? WHERE number = ?"


def rows_of(number: int, one: Correction) -> Iterator[Row]:
    """The rows of `corrections` for an entry of the record."""
    game = (one.after.voids_all(len(one.seats)), one.after.unrated)
    for player, seat in zip(one.players, marks(one.seats, one.after), strict=True):
        yield (one.game, player, number, *game, *seat)


async def marking_steps(store: Store, games: Sequence[str]) -> list[Step]:
    """Returns what the archiver runs after it has inserted these games."""
    await catch_up(store)
    return _marking(games)


async def read_checkpoint(store: Store) -> int | None:
    """How much of the record the marks show, or None if a repair has undone a part of that."""
    [(number, entry)] = await store.archive.fetch("SELECT number, entry FROM record_checkpoint")
    found = await streams.read(store, record.LOG.stream, number - 1, 1) if number else []
    return number if entry == (found[0][1][1] if found else None) else None


async def catch_up(store: Store) -> int:
    """Marks the corrections that are new, and says how many there were."""
    if not await store.connection.one(keys.META, "HEXISTS", keys.META, meta.ARCHIVE):
        return 0
    waiting: Step = (
        _WAIT_FOR_ARCHIVER,
        [(p.tag,) for p in game_keys.PARTITIONS[: store.partitions]],
    )
    if (checkpoint := await read_checkpoint(store)) is None:
        await store.archive.write([waiting, *((statement, [()]) for statement in _START_OVER)])
    done, checkpoint = 0, checkpoint or 0
    async for page in streams.walk(store, record.LOG.stream, checkpoint, await record.end(store)):
        found = [(n, one.correction) for n, one in record.readable(page) if one.correction]
        number, entry = streams.number_of(page[-1][0]), page[-1][1][1]
        await store.archive.write(
            [
                waiting,
                (_NOTE, [row for one in found for row in rows_of(*one)]),
                *_marking({one.game for _, one in found}),
                (_ADVANCE, [(number, entry, checkpoint)]),
            ]
        )
        done, checkpoint = done + len(found), number
    return done


def marking_archive(store: Store) -> list[Job]:
    seen: int | None = None

    async def step() -> Progress:
        nonlocal seen
        if (end := await record.end(store)) == seen:
            return Progress()
        done, seen = await catch_up(store), end
        return Progress(done)

    job = Job("archived voids", step, follows=[record.LOG.stream], lease=archiver.NAME)
    return [job] if store.archive.is_on else []


def _marking(games: Iterable[str]) -> list[Step]:
    if not (ids := tuple(games)):
        return []
    return [(f"{one} AND one.game IN ({', '.join('?' * len(ids))})", [ids]) for one in _MARK]
