"""The list of tournaments, and those that each player has won."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from fivefold.api.tournaments import TournamentStatus
from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.changes import Changes
from fivefold.features.tournaments.events import TournamentCreated, TournamentFinished
from fivefold.store.opening import Store

TOURNAMENTS = Projection(
    "tournaments",
    {"listed": "zset", "summary": "hash", "won": "hash", "disputed": "hash"},
    namespace="tournaments/",
)
ALL = "all"


class Summary(Struct, array_like=True):
    created: TournamentCreated
    status: TournamentStatus
    entrants: int
    finished: TournamentFinished | None = None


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


async def read_claims(store: Store, player: str) -> list[str]:
    """Returns the tournaments that a player has won, or whose title may have passed to them."""
    [found] = await projections.read(
        store, TOURNAMENTS, lambda live: [("HKEYS", live.key("won", player))]
    )
    return [one.decode() for one in found]


def claim(changes: Changes, tournament: str, player: str) -> None:
    changes.put(changes.key("won", player), tournament, 1)


def dispute(changes: Changes, tournament: str, players: Iterable[str]) -> None:
    """Notes that a seat has been disqualified, so that the title may pass to any player."""
    changes.put(changes.key("disputed"), tournament, 1)
    for player in players:
        claim(changes, tournament, player)


async def read_disputed(store: Store, tournaments: list[str]) -> list[str]:
    found = await projections.read(
        store,
        TOURNAMENTS,
        lambda live: [("HGET", live.key("disputed"), one) for one in tournaments],
    )
    return [one for one, is_disputed in zip(tournaments, found, strict=True) if is_disputed]
