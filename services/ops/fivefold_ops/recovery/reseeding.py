"""Gives every open game a new seed, by commands through the queue like any other."""

import asyncio

from msgspec import Struct

from fivefold.api.problems import Refusal
from fivefold.batches import batched
from fivefold.engine import queue
from fivefold.engine.idempotency import new_key
from fivefold.engine.sender import Sender, is_retryable
from fivefold.features.games import keys, snapshot
from fivefold.features.games.commands import Reseed
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store
from fivefold_game.service import sending_with_stand_in
from fivefold_ops.io.output import Advance

_ATTEMPTS = 3


class Reseeded(Struct):
    reseeded: int = 0
    failed: list[str] = []
    """Games that still have their old seed. One that ended meanwhile is in neither."""


async def reseed(store: Store, progress: Advance) -> Reseeded:
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    games, report = sorted(game for one in snapshots for game in one.seeded), Reseeded()
    if not games:
        return report
    async with sending_with_stand_in(store) as sender:
        done = 0
        for some in batched(games, queue.MAX_BATCH_COMMANDS):
            await all_of(_reseed(store, sender, game, report) for game in some)
            done += len(some)
            progress(done, len(games))
    report.failed.sort()
    return report


async def _reseed(store: Store, sender: Sender, game: str, report: Reseeded) -> None:
    key = new_key()
    for _ in range(_ATTEMPTS if store.holds(game) else 0):
        try:
            await sender.ask(keys.partition_of(game), game, "", Reseed(), key)
        except Refusal as refusal:
            if refusal.code == "not_playing":
                return
            if not is_retryable(refusal):
                break
            await asyncio.sleep(0.5)
        else:
            report.reseeded += 1
            return
    report.failed.append(game)
