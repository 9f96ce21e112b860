"""Boards: the best cards, and whatever plugins score."""

from fivefold.engine import projections
from fivefold.engine.subscription import Log
from fivefold.features.boards import corrections, named, projection, rows
from fivefold.features.changes import Project
from fivefold.features.declaration import Feature, Figures, Keys, Position, Projected
from fivefold.features.games import history as games
from fivefold.features.imports import history as imports
from fivefold.features.moderation import record
from fivefold.features.players import accounts
from fivefold.store.opening import Store


def _follows(store: Store) -> dict[Log, Project]:
    return {
        **dict.fromkeys(games.logs(store), projection.project),
        imports.LOG: projection.project_imported,
        accounts.LOG: projection.hide,
        record.LOG: corrections.project,
    }


async def _figures(store: Store) -> Figures:
    logs, positions = _follows(store), []
    names = [log.name for log in logs]
    for name, listing in (await named.read_all(store)).items():
        live, found = await projections.locate(store, named.projection_of(name), names)
        checkpoints = {log: found[log.name] for log in logs}
        positions.append(Position(live.projection.name, live.name, checkpoints, listing.stopped))
    live, _ = await projections.locate(store, rows.BOARDS, names)
    return Figures({"generation": live.name}, positions=positions)


BOARDS = Feature(
    "boards",
    keys=Keys(derived=[named.LISTINGS, f"{projections.PREFIX}*:{named.PREFIX}*"]),
    projections=[Projected(rows.BOARDS, _follows, is_watched=True, check="board")],
    figures=_figures,
)
