"""Puts open games to sleep in the archive.

A step copies them, reads the copies back, and only then deletes, in one conditional script. So it
may be killed anywhere, and of two at once only the later one deletes.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from fivefold.batches import batched
from fivefold.engine import archived, archiver, sleeping, streams
from fivefold.engine.commit import Conflict
from fivefold.engine.sleeping import Mark
from fivefold.features.games import history, sealing
from fivefold.features.games.keys import GamePartition, partition_of
from fivefold.features.games.state import Game, fold
from fivefold.store.archive import Step
from fivefold.store.connection import Request, Script
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.reads import read_atomically
from fivefold.store.replies import fields_in, text
from fivefold.store.server import ARCHIVE_AT_ONCE, usages

DEFAULT_AFTER_SECONDS = 24 * 3600
GAMES_PER_STEP = 200
NEVER = 2**62

_FALL_ASLEEP = Script(__file__, "fall_asleep")
# Redis serves nobody else while it builds a reply.
_GAMES_PER_READ = 50
_ATTEMPTS = 5
_RESTORED_AWAKE = 2000
_ADVANCE = (
    "INSERT INTO sleep_progress VALUES (?, ?) ON CONFLICT (log) DO UPDATE"
    " SET number = excluded.number WHERE sleep_progress.number < excluded.number"
)
# The game is awake, and no earlier step can finish, so no mark will ever name these.
_DELETE_EARLIER = "DELETE FROM sleeping WHERE id = ? AND number < ?"
# Only a store that has been set back gives out a number twice.
_INSERT = (
    "INSERT INTO sleeping VALUES (?, ?, ?, ?, ?) ON CONFLICT (id, number) DO UPDATE"
    " SET events = excluded.events, sealed = excluded.sealed"
)


class _Awake(NamedTuple):
    game: Game
    stream: archived.Stream
    seed: bytes


async def is_open(store: Store, game: str) -> bool:
    """Whether the game has begun and not ended, be it in Redis or asleep."""
    partition = partition_of(game)
    requests = [("HEXISTS", key, game) for key in (partition.seeds, partition.marks(game))]
    return any(await read_atomically(store, requests))


def idle_since(game: Game, now: int) -> int:
    """The time of the game's last event, or the deadline of its clock while that runs."""
    if game.status == "playing" and game.deadline and (game.auto_claim or now <= game.deadline):
        return max(game.deadline, now + 1)
    return game.history[-1].at


async def read_idle_since(
    store: Store, partition: GamePartition, games: Sequence[str]
) -> dict[str, int]:
    """Leaves out games that are not open in Redis, or are damaged."""
    found, now = await _read(store, partition, games), store.clock.now()
    return {one.game.id: idle_since(one.game, now) for one in found}


async def step(
    store: Store, partition: GamePartition, games: Sequence[str], until: int
) -> list[str]:
    """Puts to sleep those that have been idle since `until`, and returns them.

    Raises `Conflict` if another step has overtaken it.
    """
    await store.archive.pair()
    # Before the games are read, so that those which are awake then stay so but for this step.
    number, key = await sealing.begin_step(store, partition)
    found, now = await _read(store, partition, games), store.clock.now()
    if not (idle := [one for one in found if idle_since(one.game, now) <= min(until, now)]):
        return []
    await _copy(store, partition, number, key, idle)
    return await _delete(store, partition, number, key, idle)


async def put_to_sleep(
    store: Store, partition: GamePartition, games: Collection[str], until: int = NEVER
) -> None:
    """Takes steps for an operator's command. What it keeps losing to the job is left to the job."""
    for some in batched(list(games), GAMES_PER_STEP):
        for _ in range(_ATTEMPTS):
            with suppress(Conflict):
                await step(store, partition, some, until)
                break


async def put_restored_to_sleep(
    store: Store, partition: GamePartition, games: Collection[str]
) -> None:
    """Keeps a restore small, since it cannot know how much memory the site will be given."""
    if store.archive.is_on and games:
        awake = await store.connection.one(partition.seeds, "HLEN", partition.seeds)
        is_crowded = awake * store.partitions > _RESTORED_AWAKE or await is_short(store)
        until = NEVER if is_crowded else store.clock.now() - DEFAULT_AFTER_SECONDS * 1000
        await put_to_sleep(store, partition, games, until)


async def is_short(store: Store) -> bool:
    return any(one.uses_over(ARCHIVE_AT_ONCE) for one in await usages(store.connection))


async def _read(store: Store, partition: GamePartition, games: Sequence[str]) -> list[_Awake]:
    found = []
    for some in batched(games, _GAMES_PER_READ):
        requests: list[Request] = [("HGETALL", partition.no_op_keys(game)) for game in some]
        requests += [("HGET", partition.seeds, game) for game in some]
        replies = await store.connection.read(partition.log, requests, keep_errors=True)
        stored = await streams.read_from_redis(store, partition, some)
        for game, entries, pairs, seed in zip(
            some, stored, replies[: len(some)], replies[len(some) :], strict=True
        ):
            events = None if isinstance(entries, Exception) else archiver.whole_events(entries)
            if events and isinstance(pairs, list) and isinstance(seed, bytes):
                # A damaged game stays in Redis, where the audit reports it.
                with suppress(LookupError, TypeError, ValueError):
                    state = fold(game, map(history.decode_event, events))
                    if not state.ended:
                        found.append(_Awake(state, archived.Stream(events, fields_in(pairs)), seed))
    return found


async def _copy(
    store: Store, partition: GamePartition, number: int, key: bytes, idle: list[_Awake]
) -> None:
    rows = {}
    for game, stream, seed in idle:
        packed = archived.pack(stream)
        rows[game.id] = packed, sealing.seal(key, game.id, packed, seed)
    steps: list[Step] = [
        (_ADVANCE, [(partition.tag, number)]),
        (_DELETE_EARLIER, [(game, number) for game in rows]),
        (_INSERT, [(partition.tag, number, game, *row) for game, row in rows.items()]),
    ]
    await store.archive.write(steps)
    marks = {one.game.id: Mark(number, one.game.version) for one in idle}
    if await sleeping.fetch(store, marks) != rows:
        latest = await store.connection.one(partition.archived, "HGET", partition.archived, "steps")
        if latest != b"%d" % number:
            raise _overtaken(number)
        raise Damaged(
            "The archive gave back other bytes than it was given, so no game is put to sleep."
            " Find out who else writes to it."
        )


async def _delete(
    store: Store, partition: GamePartition, number: int, key: bytes, idle: list[_Awake]
) -> list[str]:
    names = [partition.archived, partition.cursor, partition.sealing]
    names += (partition.seeds, partition.solos)
    args: list[str | bytes | int] = [number, key]
    for game, stream, seed in idle:
        player = game.players[0] if len(game.players) == 1 else ""
        names += (partition.stream(game.id), partition.no_op_keys(game.id))
        names += (partition.marks(game.id), partition.sleeping_solos(player))
        args += (game.id, game.version, stream.events[-1], len(stream.no_op_keys), seed, player)
    if (asleep := await store.connection.run(_FALL_ASLEEP, names, args)) is None:
        raise _overtaken(number)
    return list(map(text, asleep))


def _overtaken(number: int) -> Conflict:
    return Conflict(f"step {number} is no longer the latest that puts games to sleep")
