"""Each player's lists of active and of ended games, and the list of games to watch."""

from collections.abc import Collection
from typing import Literal

from fivefold.engine import projections
from fivefold.engine.projections import Generation, Projection
from fivefold.features.changes import Changes
from fivefold.features.games.events import Ending, GameFinished, GameStarted
from fivefold.features.games.history import LogEntry
from fivefold.store.connection import Request
from fivefold.store.opening import Store

GameFilter = Literal["active", "ended", "all"]

_PRIVATE = ":private"
_ROWS_PER_READ = 500

LISTS = Projection(
    "lists",
    {"active": "zset", "ended": "zset", "ended_evicted": "hash"},
    evicts="ended",
)
PLAYING = Projection("playing", {"playing": "zset"})


class ArchivedRow(str):
    """A row that came from the archive, so its game need not be looked for in Redis."""

    __slots__ = ()


def game_row(opened_at: int, game: str, private: bool = False) -> str:
    return f"{opened_at:013}:{game}{_PRIVATE if private else ''}"


def game_of(row: str) -> str:
    return row.split(":")[1]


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
        rows.update(await _archived(store, player, before, limit, evicted))
    return sorted(rows, reverse=True)[:limit]


async def having_games(store: Store, players: Collection[str]) -> set[str]:
    """Returns those of the players who have any game in their lists, archived ones included."""

    def requests(live: Generation) -> list[Request]:
        # In the order in which a row moves on, so that none is missed.
        return [
            *(("EXISTS", live.key("active", one), live.key("ended", one)) for one in players),
            ("HMGET", live.key("ended_evicted"), *players),
        ]

    *listed, evicted = await projections.read(store, LISTS, requests)
    return {player for player, *found in zip(players, listed, evicted, strict=True) if any(found)}


async def read_public(store: Store, player: str, before: str, limit: int) -> list[str]:
    """The rows of the ended games that anybody may see, newest first."""
    rows: list[str] = []
    count = limit
    while len(rows) < limit:
        page = await read_rows(store, player, "ended", before, count)
        rows += (row for row in page if not row.endswith(_PRIVATE))
        if len(page) < count:
            break
        before, count = page[-1], _ROWS_PER_READ
    return rows[:limit]


async def _archived(
    store: Store, player: str, before: str, limit: int, evicted: projections.Evicted
) -> list[str]:
    opened_at, game, *_ = (before or f"{10**13}:").split(":")
    found = await store.archive.fetch(
        "SELECT opened_at, game, (SELECT private FROM games WHERE id = game) FROM seats"
        " WHERE player = ? AND (opened_at, game) < (?, ?)"
        f" AND {evicted.condition} ORDER BY opened_at DESC, game DESC LIMIT ?",
        player,
        int(opened_at),
        game,
        *evicted.values,
        limit,
    )
    return [ArchivedRow(game_row(*row)) for row in found]


async def read_playing(store: Store, before: str, limit: int) -> list[str]:
    """Returns the rows of the duels and tables in play, newest first."""
    [rows] = await projections.read(
        store, PLAYING, lambda live: [projections.newest(live.key("playing"), before, limit)]
    )
    return [row.decode() for row in rows]


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    row = game_row(entry.opened_at, entry.game, entry.private)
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
            changes.evict(player, game_row(entry.opened_at, entry.game, entry.private))


def project_playing(_number: int, entry: LogEntry, changes: Changes) -> None:
    is_listed = len(entry.players) > 1 and not entry.private
    if is_listed and isinstance(entry.event, GameStarted | GameFinished):
        change = changes.add if isinstance(entry.event, GameStarted) else changes.remove
        change(changes.key("playing"), game_row(entry.opened_at, entry.game))
