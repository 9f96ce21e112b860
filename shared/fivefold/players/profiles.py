"""Each player's statistics, and their record against each opponent."""

from collections.abc import Sequence

from fivefold.api.views import Stats
from fivefold.eventstore import projections
from fivefold.eventstore.projections import Projection
from fivefold.rules import RULES
from fivefold.store.opening import Store

PROFILES = Projection(
    "profiles", {"stats": "hash", "rivals": "zset", "record": "hash"}, in_format_1=True
)

_RESULTS = ("win", "tie", "loss")


async def read_stats(store: Store, players: Sequence[str]) -> list[dict[str, Stats]]:
    found = await projections.read(
        store, PROFILES, lambda live: [("HGETALL", live.key("stats", one)) for one in players]
    )
    counts = (dict(zip(pairs[::2], map(int, pairs[1::2]), strict=True)) for pairs in found)
    return [{rules: _stats(rules, numbers) for rules in RULES} for numbers in counts]


async def read_rivals(store: Store, player: str, after: str, limit: int) -> dict[str, list[int]]:
    """Wins, ties and losses by opponent, in the order of their ids."""
    span = (f"({after}", "+", "BYLEX", "LIMIT", 0, limit)
    [found] = await projections.read(
        store, PROFILES, lambda live: [("ZRANGE", live.key("rivals", player), *span)]
    )
    rivals = [rival.decode() for rival in found]
    records = await projections.read(
        store,
        PROFILES,
        lambda live: [
            ("HMGET", live.key("record", player), *(f"{rival}:{result}" for result in _RESULTS))
            for rival in rivals
        ],
    )
    return {
        rival: [int(count or 0) for count in record]
        for rival, record in zip(rivals, records, strict=True)
    }


def _stats(rules: str, numbers: dict[bytes, int]) -> Stats:
    games, best, points, wins, ties, losses = (
        numbers.get(f"{rules}:{name}".encode(), 0) for name in ("games", "best", "sum", *_RESULTS)
    )
    average = round(points / games, 2) if games else None
    return Stats(games, best if games else None, average, wins, ties, losses)
