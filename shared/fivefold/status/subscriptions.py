"""How far each projection, reaction and job has followed its logs."""

from fivefold import declared, features
from fivefold.engine import (
    projections,
    reaction,
)
from fivefold.engine.subscription import stop_reasons
from fivefold.features.declaration import Place
from fivefold.status.report import (
    SubscriptionStatus,
)
from fivefold.store.opening import Store


async def of_projections(store: Store) -> list[Place]:
    places = []
    for name, projection in declared.projections().items():
        logs = declared.logs_of(store, projection)
        live, reached = await projections.locate(store, projection, [log.name for log in logs])
        places.append(Place(name, live.name, {log: reached[log.name] for log in logs}))
    return places


async def of_jobs(store: Store) -> list[Place]:
    places = []
    for partition, history in declared.histories(store).items():
        for name in history.reactions:
            checkpoint = await reaction.checkpoint_of(store, partition, name)
            places.append(Place(name, None, {history.log_of(partition): checkpoint}))
    for feature in features.declared():
        places += [Place(name, None, await read(store)) for name, read in feature.readers.items()]
    return places


async def rows(store: Store, places: list[Place], ends: dict[str, int]) -> list[SubscriptionStatus]:
    """`ends` are those of the logs, by their streams."""
    reasons, found = await stop_reasons(store), []
    for name, generation, reached, stopped in places:
        behind = {log: at for log, at in reached.items() if at < ends[log.stream]}
        lag = sum(ends[log.stream] - at for log, at in behind.items())
        stops = (reasons.get((name, log.name, at)) for log, at in behind.items())
        found.append(
            SubscriptionStatus(name, generation, lag, stopped or next(filter(None, stops), None))
        )
    return found
