"""Games, folded from their events."""

import asyncio
from collections.abc import Sequence

from fivefold.api import views
from fivefold.api.problems import no_such
from fivefold.games import history, lists
from fivefold.games.events import Event
from fivefold.games.lists import GameFilter
from fivefold.games.publish import view
from fivefold.games.state import fold
from fivefold.store.opening import Store
from fivefold_gateway.play import game_named

# Commands share the connection to the store, and would wait behind one long reply.
_GAMES_PER_READ = 8


async def read_history(store: Store, text: str) -> tuple[str, list[Event]]:
    """The id that the text names, and that game's events. Raises `Refusal` if there are none."""
    game = game_named(store, text)
    events = await history.read_events(store, game)
    if not events:
        raise no_such("game")
    return game, events


async def read_game(store: Store, text: str) -> views.Game:
    return view(fold(*await read_history(store, text)))


async def read_games(store: Store, games: Sequence[str]) -> list[views.Game]:
    found = []
    for start in range(0, len(games), _GAMES_PER_READ):
        some = games[start : start + _GAMES_PER_READ]
        entries = await history.read_entries(store, some)
        for game in some:
            if events := history.decode_events(game, entries[game]):
                found.append(view(fold(game, events)))
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    return found


async def games_of(
    store: Store, player: str, which: GameFilter, cursor: str, limit: int
) -> views.Page[views.Game]:
    rows = await lists.read_rows(store, player, which, cursor, limit + 1)
    games = await read_games(store, [lists.game_of(row) for row in rows[:limit]])
    return views.Page(games, rows[limit - 1] if len(rows) > limit else None)
