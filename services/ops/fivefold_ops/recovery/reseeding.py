"""Gives every open game a new seed, by commands through the queue like any other."""

import asyncio
import secrets

from msgspec import Struct

from fivefold import ids
from fivefold.eventstore import queue
from fivefold.eventstore.queue import CommandBatch, QueuedCommand
from fivefold.games import snapshot
from fivefold.games.commands import Reseed
from fivefold.store import keys, leases
from fivefold.store.opening import Store
from fivefold_game.partition import Partition
from fivefold_ops.io.output import Advance

_ATTEMPTS = 3


class Reseeded(Struct):
    reseeded: int = 0
    failed: list[str] = []
    """Games that still have their old seed. One that ended meanwhile is in neither."""


async def reseed(store: Store, progress: Advance) -> Reseeded:
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    report, name, done = Reseeded(), leases.new_name(), 0
    total = sum(len(one.seeded) for one in snapshots)
    for one in snapshots:
        stand_in, games = Partition(store, one.partition, name), sorted(one.seeded)
        for start in range(0, len(games), queue.MAX_BATCH_COMMANDS):
            some = games[start : start + queue.MAX_BATCH_COMMANDS]
            before = await _seeds(store, one.partition, some)
            after = await _replace(store, one.partition, stand_in, name, before)
            report.reseeded += sum(after[game] != before.get(game) for game in after)
            report.failed += [game for game in after if after[game] == before.get(game)]
            done += len(some)
            progress(done, total)
    return report


async def _replace(
    store: Store, partition: int, stand_in: Partition, name: str, before: dict[str, bytes]
) -> dict[str, bytes]:
    """The seeds afterwards. One key for all attempts makes a second one harmless."""
    key, content, seeds = secrets.token_hex(16), queue.encode(Reseed()), before

    def left() -> list[str]:
        return [game for game, seed in seeds.items() if seed == before[game]]

    for _ in range(_ATTEMPTS):
        if not left():
            break
        await store.clock.set()
        deadline = store.clock.now() + queue.COMMAND_LIFE_MS
        orders = [
            QueuedCommand(0, game, "", ids.idempotency_hash("", game, key, content), Reseed())
            for game in left()
        ]
        await queue.enqueue(store, partition, CommandBatch(name, deadline, orders))
        is_drained = False
        while left() and not is_drained and store.clock.now() < deadline:
            await _let_work(store, stand_in)
            is_drained = not await store.link.one(stand_in.stream, "XLEN", stand_in.stream)
            seeds = await _seeds(store, partition, list(before))
    return seeds


async def _let_work(store: Store, stand_in: Partition) -> None:
    """With no game service, this process is one for a moment. Commits are fenced either way."""
    if await leases.workers(store, "game"):
        await asyncio.sleep(0.02)
        return
    await stand_in.locate()
    request = ("XRANGE", stand_in.stream, b"(" + (stand_in.cursor or b"0-0"), "+", "COUNT", 32)
    if entries := await store.link.one(stand_in.stream, *request):
        await stand_in.handle(entries)
    stand_in.forget()


async def _seeds(store: Store, partition: int, games: list[str]) -> dict[str, bytes]:
    key = keys.PARTITIONS[partition].seeds
    seeds = await store.link.one(key, "HMGET", key, *games, confirmed=True)
    return {game: seed for game, seed in zip(games, seeds, strict=True) if seed}
