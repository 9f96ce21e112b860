"""Gives every open game a new seed, by commands through the queue like any other.

Sleeping games are woken a batch at a time, and go back to sleep under a new sealing key.
"""

import asyncio
from contextlib import suppress

from msgspec import Struct

from fivefold.api.problems import Refusal
from fivefold.batches import batched
from fivefold.engine.idempotency import new_key
from fivefold.engine.sender import Sender, is_retryable
from fivefold.features.games import keys, sealing, sleep, snapshot
from fivefold.features.games.commands import Reseed
from fivefold.features.games.snapshot import Snapshot
from fivefold.runtime.tasks import all_of
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store
from fivefold_game.service import sending_with_stand_in
from fivefold_ops.io.output import Advance

_ATTEMPTS = 3


class Reseeded(Struct):
    reseeded: int = 0
    failed: list[str] = []
    """Games that still have their old seed. One that ended meanwhile is in neither."""


async def reseed(store: Store, progress: Advance) -> Reseeded:
    partitions, report = keys.PARTITIONS[: store.partitions], Reseeded()
    # First, so that no new seed is sealed under an old key.
    changed_at = [await sealing.change_key(store, partition) for partition in partitions]
    snapshots = [await snapshot.take_snapshot(store, number) for number in range(store.partitions)]
    if any(one.seeded or one.asleep for one in snapshots):
        async with sending_with_stand_in(store) as sender:
            await _reseed_all(store, sender, snapshots, report, progress)
    for number, (partition, step) in enumerate(zip(partitions, changed_at, strict=True)):
        # A game that has failed may still sleep under an old key.
        marks = (await snapshot.take_snapshot(store, number)).asleep.values()
        await sealing.delete_keys_before(store, partition, min([step, *(m.number for m in marks)]))
    report.failed.sort()
    return report


async def _reseed_all(
    store: Store, sender: Sender, snapshots: list[Snapshot], report: Reseeded, progress: Advance
) -> None:
    done, total = 0, sum(len(one.seeded) + len(one.asleep) for one in snapshots)
    for one in snapshots:
        for games, were_asleep in ((one.seeded, False), (one.asleep.keys(), True)):
            for some in batched(sorted(games), sleep.GAMES_PER_STEP):
                if were_asleep and not await _can_read_archive(store):
                    report.failed += some
                    continue
                await all_of(_reseed(store, sender, game, report) for game in some)
                # Those that were awake may have fallen asleep since, to make room.
                if were_asleep or (store.archive.is_on and await sleep.is_short(store)):
                    with suppress(ArchiveDown):
                        await sleep.put_to_sleep(store, keys.PARTITIONS[one.partition], some)
                progress(done := done + len(some), total)


async def _can_read_archive(store: Store) -> bool:
    try:
        await store.archive.check()
    except ArchiveDown:
        return False
    return True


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
