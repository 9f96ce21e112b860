"""The list of tournaments, and those that each player has won."""

import msgspec
from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.eventstore import projections
from fivefold.eventstore.projections import Projection
from fivefold.store.opening import Store
from fivefold.store.reads import fields_in
from fivefold.tournaments.events import TournamentCreated

TOURNAMENTS = Projection(
    "tournaments", {"listed": "zset", "summary": "hash", "won": "hash"}, namespace="tournaments/"
)
ALL = "all"


class Summary(Struct, array_like=True):
    created: TournamentCreated
    status: TournamentStatus
    entrants: int


class Won(Struct, array_like=True):
    name: str
    at: int
    wins: tuple[str, ...]


async def read_page(store: Store, status: str, before: str, limit: int) -> dict[str, Summary]:
    """By their rows, `created_at:id`, the newest first."""
    [rows] = await projections.read(
        store,
        TOURNAMENTS,
        lambda live: [projections.newest(live.key("listed", status), before, limit)],
    )
    found = await projections.read(
        store,
        TOURNAMENTS,
        lambda live: [("HGET", live.key("summary"), row.partition(b":")[2]) for row in rows],
    )
    pairs = zip(rows, found, strict=True)
    return {row.decode(): msgspec.json.decode(one, type=Summary) for row, one in pairs if one}


async def read_won(store: Store, player: str) -> dict[str, Won]:
    [pairs] = await projections.read(
        store, TOURNAMENTS, lambda live: [("HGETALL", live.key("won", player))]
    )
    found = fields_in(pairs).items()
    return {one.decode(): msgspec.json.decode(won, type=Won) for one, won in found}
