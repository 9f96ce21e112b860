"""Builds the game service."""

from fivefold.eventstore.consumer import Pace, consume
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_game.partition import Partition

_PARCELS_PER_BATCH = 32


async def serve(store: Store) -> None:
    worker = leases.new_name()
    partitions = [Partition(store, number, worker) for number in range(store.partitions)]
    await consume(store, "game", worker, partitions, Pace(_PARCELS_PER_BATCH, eager=True))
