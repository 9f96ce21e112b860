"""How far each projection, reaction and job has followed its logs."""

from fivefold import declared, features
from fivefold.engine import (
    projections,
    reaction,
)
from fivefold.engine.subscription import stop_reasons
from fivefold.features.declaration import Position
from fivefold.status.report import (
    SubscriptionStatus,
)
from fivefold.store.opening import Store


async def of_projections(store: Store) -> list[Position]:
    positions = []
    for name, projection in declared.projections().items():
        logs = declared.logs_of(store, projection)
        live, checkpoints = await projections.locate(store, projection, [log.name for log in logs])
        positions.append(Position(name, live.name, {log: checkpoints[log.name] for log in logs}))
    return positions


async def of_jobs(store: Store) -> list[Position]:
    positions = []
    for partition, history in declared.histories(store).items():
        for name in history.reactions:
            checkpoint = await reaction.checkpoint_of(store, partition, name)
            positions.append(Position(name, None, {history.log_of(partition): checkpoint}))
    for feature in features.declared():
        positions += [
            Position(name, None, await read(store)) for name, read in feature.readers.items()
        ]
    return positions


async def rows(
    store: Store, positions: list[Position], ends: dict[str, int]
) -> list[SubscriptionStatus]:
    """Makes a row for each position. `ends` has the end of each log, by its stream."""
    reasons, found = await stop_reasons(store), []
    for name, generation, checkpoints, stopped in positions:
        behind = {log: at for log, at in checkpoints.items() if at < ends[log.stream]}
        lag = sum(ends[log.stream] - at for log, at in behind.items())
        stops = (reasons.get((name, log.name, at)) for log, at in behind.items())
        found.append(
            SubscriptionStatus(name, generation, lag, stopped or next(filter(None, stops), None))
        )
    return found
