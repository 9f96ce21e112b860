"""The list of tournaments, and those that each player has won."""

import msgspec
from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.tournaments.events import TournamentCreated
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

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
    """Reads a page of tournaments, newest first. Their rows are `created_at:id`."""
    [rows] = await projections.read(
        store,
        TOURNAMENTS,
        lambda live: [projections.newest(live.key("listed", status), before, limit)],
    )
    by_id = {row.decode().partition(":")[2]: row.decode() for row in rows}
    return {by_id[one]: found for one, found in (await read_summaries(store, [*by_id])).items()}


async def read_summaries(store: Store, tournaments: list[str]) -> dict[str, Summary]:
    found = await projections.read(
        store, TOURNAMENTS, lambda live: [("HGET", live.key("summary"), one) for one in tournaments]
    )
    pairs = zip(tournaments, found, strict=True)
    return {one: msgspec.json.decode(summary, type=Summary) for one, summary in pairs if summary}


async def read_won(store: Store, player: str) -> dict[str, Won]:
    [pairs] = await projections.read(
        store, TOURNAMENTS, lambda live: [("HGETALL", live.key("won", player))]
    )
    found = fields_in(pairs).items()
    return {one.decode(): msgspec.json.decode(won, type=Won) for one, won in found}
