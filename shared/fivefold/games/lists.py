"""Each player's lists of active and of ended games."""

from typing import Literal

from fivefold.eventstore import projections
from fivefold.eventstore.projections import Projection
from fivefold.store.opening import Store

GameFilter = Literal["active", "ended", "all"]

LISTS = Projection("lists", {"active": "zset", "ended": "zset"}, in_format_1=True)
LISTS_CHANNEL = "fivefold:lists"
"""A signal on it is `signals.Seated`: games whose places in lists or inboxes have changed."""


def game_row(opened_at: int, game: str) -> str:
    return f"{opened_at:013}:{game}"


def game_of(row: str) -> str:
    return row.partition(":")[2]


async def read_rows(
    store: Store, player: str, which: GameFilter, before: str, limit: int
) -> list[str]:
    """Rows for `game_of`, newest first."""
    wanted = [family for family in LISTS.families if which in (family, "all")]
    pages = await projections.read(
        store,
        LISTS,
        lambda live: [projections.newest(live.key(one, player), before, limit) for one in wanted],
    )
    return sorted({row.decode() for page in pages for row in page}, reverse=True)[:limit]
