"""Unrates the games that a ban has cut into, once they have finished.

Most finish at once, by the banned player's forfeit. A full card cannot be forfeited, so such a game
waits here for the others' last turns.
"""

from collections.abc import Sequence

from fivefold.features.games import history
from fivefold.features.games.events import GameFinished
from fivefold.features.games.state import fold
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import by_server
from fivefold.features.moderation.keys import UNRATING
from fivefold.runtime.tasks import all_of
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

_LOOKED_AT = 50


async def expect(store: Store, banned: str, games: Sequence[str]) -> None:
    await all_of(
        write_even_if_full(store.connection, "HSET", UNRATING, game, banned, confirmed=True)
        for game in games
    )


async def among(store: Store, games: Sequence[str]) -> set[str]:
    """Returns the duels among these that are unrated, or will be once they have finished."""
    if not games:
        return set()
    # In this order, since a game leaves the hash only once it has its standing.
    waiting = await store.connection.one(UNRATING, "HMGET", UNRATING, *games)
    found = zip(games, waiting, await standings.read(store, games), strict=True)
    return {game for game, banned, standing in found if banned or standing.unrated}


async def settle(store: Store) -> tuple[int, int]:
    """Gives how many of the games it has looked at are settled, and how many still wait."""
    waiting = 0
    pairs = await store.connection.one(UNRATING, "HRANDFIELD", UNRATING, _LOOKED_AT, "WITHVALUES")
    for field, banned in fields_in(pairs).items():
        game_id = field.decode()
        game = fold(game_id, await history.read_events(store, game_id))
        if game.history and not game.ended:
            # At a table that the banned player is out of, the others' results are their own.
            is_out = game.seats[game.players.index(banned.decode())].forfeited
            if not is_out:
                waiting += 1
                continue
        elif game.history and isinstance(game.history[-1], GameFinished):
            await standings.change(store, by_server("A player was banned."), "unrate", game_id)
        await store.connection.one(UNRATING, "HDEL", UNRATING, game_id)
    return len(pairs) // 2 - waiting, waiting
