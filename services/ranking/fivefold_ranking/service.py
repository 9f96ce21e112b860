"""Builds the ranking service."""

from fivefold.store import crew, projections
from fivefold.store.consumer import consume
from fivefold.store.opening import Store
from fivefold_ranking.projector import ENTRIES_PER_BATCH, Projector


async def serve(store: Store) -> None:
    projectors = [Projector(store, *log) for log in projections.logs(store).items()]
    await consume(
        store, "ranking", crew.new_name(), projectors, batch_size=ENTRIES_PER_BATCH, confirmed=True
    )
