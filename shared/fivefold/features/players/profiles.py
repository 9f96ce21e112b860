"""Each player's statistics, and their results against each opponent."""

from collections.abc import Sequence

from fivefold.api.views import Stats
from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

PROFILES = Projection(
    "profiles", {"stats": "hash", "rivals": "zset", "most_played": "zset", "record": "hash"}
)

_RESULTS = ("win", "tie", "loss")


async def read_stats(store: Store, players: Sequence[str]) -> list[dict[str, Stats]]:
    found = await projections.read(
        store, PROFILES, lambda live: [("HGETALL", live.key("stats", one)) for one in players]
    )
    counts = ({name: int(count) for name, count in fields_in(pairs).items()} for pairs in found)
    listed = await catalogue.read_all(store)
    return [{rules: _stats(rules, numbers) for rules in listed} for numbers in counts]


async def read_rivals(store: Store, player: str, after: str, limit: int) -> dict[str, list[int]]:
    """Wins, ties and losses by opponent, in the order of their ids."""
    return await _records(store, player, await _rows(store, "rivals", player, after, limit))


async def most_played(
    store: Store, player: str, cursor: str, limit: int
) -> tuple[dict[str, list[int]], str | None]:
    """A page of the same, with the most played first, and the cursor of the next."""
    rows = await _rows(store, "most_played", player, cursor, limit + 1)
    page = await _records(store, player, [row.partition(":")[2] for row in rows[:limit]])
    return page, rows[limit - 1] if len(rows) > limit else None


async def _rows(store: Store, family: str, player: str, after: str, limit: int) -> list[str]:
    span = (f"({after}", "+", "BYLEX", "LIMIT", 0, limit)
    [found] = await projections.read(
        store, PROFILES, lambda live: [("ZRANGE", live.key(family, player), *span)]
    )
    return [row.decode() for row in found]


async def _records(store: Store, player: str, rivals: list[str]) -> dict[str, list[int]]:
    if not rivals:
        return {}
    fields = [f"{rival}:{result}" for rival in rivals for result in _RESULTS]
    [counts] = await projections.read(
        store, PROFILES, lambda live: [("HMGET", live.key("record", player), *fields)]
    )
    numbers = iter(int(count or 0) for count in counts)
    return {rival: [next(numbers) for _ in _RESULTS] for rival in rivals}


def _stats(rules: str, numbers: dict[bytes, int]) -> Stats:
    games, best, points, imported, wins, ties, losses = (
        numbers.get(f"{rules}:{name}".encode(), 0)
        for name in ("games", "best", "sum", "imported", *_RESULTS)
    )
    average = round(points / games, 2) if games else None
    return Stats(games, best if games else None, average, wins, ties, losses, imported)
