"""Reads the games that decide whether a player may be paired now."""

from collections.abc import Iterable
from contextlib import suppress

from fivefold.features.games import history, lists
from fivefold.features.games.state import Game, fold
from fivefold.features.pools import walkouts
from fivefold.features.pools.events import Paired
from fivefold.features.pools.history import PARTITION
from fivefold.features.pools.walkouts import REMEMBERED_GAMES, REMEMBERED_MS, Hindrances
from fivefold.runtime.tasks import both
from fivefold.store.connection import Script
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_REMEMBER = Script(__file__, "remember")
_OPEN_GAMES_LOOKED_AT = 50


def matched_key(player: str) -> str:
    """The key of a player's last matched games, which are scored by when they were paired."""
    return PARTITION.key(f"matched:{player}")


async def remember(store: Store, paired: Paired) -> None:
    keys = [matched_key(player) for player in paired.players]
    args = (paired.at, paired.game, REMEMBERED_GAMES, 2 * REMEMBERED_MS)
    await store.connection.run(_REMEMBER, keys, args)


async def wait_ms(store: Store, player: str) -> int:
    return walkouts.wait_ms(player, await _matched(store, player), store.clock.now())


async def hindrances(store: Store, player: str) -> Hindrances:
    matched, fast = await both(_matched(store, player), _open_and_fast(store, player))
    return walkouts.hindrances(player, matched, fast, store.clock.now())


async def _matched(store: Store, player: str) -> list[Game]:
    """Returns the newest first. The older ones matter only after a walk-out."""
    key = matched_key(player)
    games = [one.decode() for one in await store.connection.one(key, "ZRANGE", key, 0, -1, "REV")]
    last = await _read(store, games[:1])
    if last and walkouts.walked_out(last[0], store.clock.now()) == player:
        return last + await _read(store, games[1:])
    return last


async def _open_and_fast(store: Store, player: str) -> list[Game]:
    rows = await lists.read_rows(store, player, "active", "", _OPEN_GAMES_LOOKED_AT)
    opened = await _read(store, map(lists.game_of, rows), events=1)
    return await _read(store, (game.id for game in opened if walkouts.is_fast(game.turn_seconds)))


async def _read(store: Store, games: Iterable[str], events: int | None = None) -> list[Game]:
    found, games = [], list(games)
    stored = await history.read_entries(store, games, count=events, confirmed=False)
    for game in games:
        # A damaged game, or an archive that is down, must keep nobody from playing.
        with suppress(StoreError, ValueError, LookupError):
            found.append(fold(game, history.decode_events(game, stored[game])))
    return found
