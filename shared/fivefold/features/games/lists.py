"""Each player's lists of active and of ended games, and the list of games to watch."""

from typing import Literal

from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.changes import Changes
from fivefold.features.games.events import Ending, GameFinished, GameStarted
from fivefold.features.games.history import LogEntry
from fivefold.store.opening import Store

GameFilter = Literal["active", "ended", "all"]

LISTS = Projection(
    "lists",
    {"active": "zset", "ended": "zset", "ended_evicted": "hash"},
    evicts="ended",
)
PLAYING = Projection("playing", {"playing": "zset"})


def game_row(opened_at: int, game: str) -> str:
    return f"{opened_at:013}:{game}"


def game_of(row: str) -> str:
    return row.partition(":")[2]


async def read_rows(
    store: Store, player: str, which: GameFilter, before: str, limit: int
) -> list[str]:
    """Rows for `game_of`, newest first."""
    wanted = [family for family in ("active", "ended") if which in (family, "all")]
    pages, evicted = await projections.read_with_evicted(
        store,
        LISTS,
        player,
        lambda live: [projections.newest(live.key(one, player), before, limit) for one in wanted],
    )
    rows = {row.decode() for page in pages for row in page}
    if evicted.rows and "ended" in wanted:
        opened_at, _, game = (before or f"{10**13}:").partition(":")
        older = await store.archive.fetch(
            "SELECT opened_at, game FROM seats WHERE player = ? AND (opened_at, game) < (?, ?)"
            f" AND {evicted.condition} ORDER BY opened_at DESC, game DESC LIMIT ?",
            player,
            int(opened_at),
            game,
            *evicted.values,
            limit,
        )
        rows.update(game_row(*row) for row in older)
    return sorted(rows, reverse=True)[:limit]


async def read_playing(store: Store, before: str, limit: int) -> list[str]:
    """Returns the rows of the duels and tables in play, newest first."""
    [rows] = await projections.read(
        store, PLAYING, lambda live: [projections.newest(live.key("playing"), before, limit)]
    )
    return [row.decode() for row in rows]


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    row = game_row(entry.opened_at, entry.game)
    changes.games.append((entry.game, entry.players))
    for player in entry.players:
        if entry.version == 1:
            changes.add(changes.key("active", player), row)
        elif isinstance(entry.event, Ending):
            changes.remove(changes.key("active", player), row)
            changes.add(changes.key("ended", player), row)


def evict(_number: int, entry: LogEntry, changes: Changes) -> None:
    if isinstance(entry.event, Ending):
        for player in entry.players:
            changes.evict(player, game_row(entry.opened_at, entry.game))


def project_playing(_number: int, entry: LogEntry, changes: Changes) -> None:
    if len(entry.players) > 1 and isinstance(entry.event, GameStarted | GameFinished):
        change = changes.add if isinstance(entry.event, GameStarted) else changes.remove
        change(changes.key("playing"), game_row(entry.opened_at, entry.game))
