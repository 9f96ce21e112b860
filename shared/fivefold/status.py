"""How the store and its workers are doing, for `fivefold status` and for metrics."""

import asyncio

from msgspec import Struct

from fivefold.eventstore import dead_letters, projections, queue, streams
from fivefold.games import keys as game_keys
from fivefold.store import leases, upgrade
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store
from fivefold.store.server import Server, servers


class PartitionStatus(Struct):
    partition: int
    game_worker: str | None
    ranking_worker: str | None
    queue_depth: int
    log_length: int
    lag: int
    """Log entries that the projections have not taken in."""
    dead_letters: int
    open_games: int


class Status(Struct):
    format: int
    time_zone: str
    generation: str
    game_workers: list[str]
    ranking_workers: list[str]
    partitions: list[PartitionStatus]
    servers: list[Server]
    warnings: list[str]


async def read_status(store: Store) -> Status:
    game, ranking = await leases.workers(store, "game"), await leases.workers(store, "ranking")
    generation = await projections.live_generation(store)
    checkpoints = await projections.checkpoints(store, generation)

    async def partition(number: int) -> PartitionStatus:
        home = game_keys.PARTITIONS[number]
        last, open_games = await store.link.read(
            home.log, [("XREVRANGE", home.log, "+", "-", "COUNT", 1), ("HLEN", home.seeds)]
        )
        length = streams.number_of(last[0][0]) if last else 0
        return PartitionStatus(
            number,
            leases.owner(store, number, game),
            leases.owner(store, number, ranking),
            await queue.depth(store, home),
            length,
            length - checkpoints[str(number)],
            await dead_letters.count(store, home),
            open_games,
        )

    partitions = await asyncio.gather(*map(partition, range(store.partitions)))
    found = await servers(store.link)
    warnings = [f"{one.address}: {fault}" for one in found for fault in one.weaknesses()]
    warnings += [f"{one.address}: {trouble}" for one in found for trouble in one.troubles()]
    if any(one.lag < 0 for one in partitions):
        warnings.append("the boards show games that a failover lost: run `fivefold rebuild`")
    if store.format < FORMAT:
        old = ", ".join(await upgrade.old_processes(store))
        when = f"once these older processes have stopped: {old}" if old else "when one runs"
        warnings.append(f"the store has format {store.format}; a service upgrades it {when}")
    return Status(
        store.format, store.time_zone, generation.name, game, ranking, partitions, found, warnings
    )
