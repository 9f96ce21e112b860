"""Builds the ranking service."""

from fivefold.eventstore import projections
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_ranking.consumer import Pace, consume
from fivefold_ranking.projector import ENTRIES_PER_BATCH, Projector

# Each write costs an fsync, during which the store commits no move.
_PACE = Pace(ENTRIES_PER_BATCH, rest=0.015)


async def serve(store: Store) -> None:
    projectors = [Projector(store, *log) for log in projections.logs(store).items()]
    await consume(store, "ranking", leases.new_name(), projectors, _PACE, confirmed=True)
