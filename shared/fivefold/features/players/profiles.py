"""Each player's statistics, and their results against each opponent."""

from collections.abc import Sequence

from fivefold.api.views import Stats
from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.rules import RULES
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

PROFILES = Projection("profiles", {"stats": "hash", "rivals": "zset", "record": "hash"})

_RESULTS = ("win", "tie", "loss")
_RIVALS_SORTED = 1000


async def read_stats(store: Store, players: Sequence[str]) -> list[dict[str, Stats]]:
    found = await projections.read(
        store, PROFILES, lambda live: [("HGETALL", live.key("stats", one)) for one in players]
    )
    counts = ({name: int(count) for name, count in fields_in(pairs).items()} for pairs in found)
    return [{rules: _stats(rules, numbers) for rules in RULES} for numbers in counts]


async def read_rivals(store: Store, player: str, after: str, limit: int) -> dict[str, list[int]]:
    """Wins, ties and losses by opponent, in the order of their ids."""
    span = (f"({after}", "+", "BYLEX", "LIMIT", 0, limit)
    [found] = await projections.read(
        store, PROFILES, lambda live: [("ZRANGE", live.key("rivals", player), *span)]
    )
    rivals = [rival.decode() for rival in found]
    if not rivals:
        return {}
    fields = [f"{rival}:{result}" for rival in rivals for result in _RESULTS]
    [counts] = await projections.read(
        store, PROFILES, lambda live: [("HMGET", live.key("record", player), *fields)]
    )
    numbers = iter(int(count or 0) for count in counts)
    return {rival: [next(numbers) for _ in _RESULTS] for rival in rivals}


async def most_played(
    store: Store, player: str, cursor: str, limit: int
) -> tuple[dict[str, list[int]], str | None]:
    """A page, and the cursor of the next. A bot has very many rivals, so runs are sorted."""
    after, _, skipped = cursor.partition(":")
    start = int(skipped[:4]) if skipped.isdecimal() else 0
    run = await read_rivals(store, player, after, _RIVALS_SORTED)
    ranked = sorted(run, key=lambda rival: -sum(run[rival]))
    page = {rival: run[rival] for rival in ranked[start : start + limit]}
    if start + limit < len(run):
        return page, f"{after}:{start + limit}"
    return page, f"{max(run)}:0" if len(run) == _RIVALS_SORTED else None


def _stats(rules: str, numbers: dict[bytes, int]) -> Stats:
    games, best, points, wins, ties, losses = (
        numbers.get(f"{rules}:{name}".encode(), 0) for name in ("games", "best", "sum", *_RESULTS)
    )
    average = round(points / games, 2) if games else None
    return Stats(games, best if games else None, average, wins, ties, losses)
