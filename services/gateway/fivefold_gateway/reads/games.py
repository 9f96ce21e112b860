"""Games, folded from their events."""

import asyncio
from collections.abc import Sequence

from fivefold.api import views
from fivefold.api.problems import Refusal, no_such
from fivefold.games import history, lists
from fivefold.games.events import Event
from fivefold.games.lists import GameFilter
from fivefold.games.publish import view
from fivefold.games.state import fold
from fivefold.operators import standings
from fivefold.operators.actions import Standing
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


async def read_game(store: Store, text: str, at: int | None = None) -> views.Game:
    (game, events), [standing] = await asyncio.gather(
        read_history(store, text), standings.read(store, [text.strip().lower()])
    )
    if at and at > len(events):
        raise Refusal("not_found", f"The game has versions 1 to {len(events)}, not {at}.")
    return _with_standing(view(fold(game, events[:at])), standing)


async def read_games(store: Store, games: Sequence[str]) -> list[views.Game]:
    found = []
    for start in range(0, len(games), _GAMES_PER_READ):
        some = games[start : start + _GAMES_PER_READ]
        entries = await history.read_entries(store, some)
        for game in some:
            if events := history.decode_events(game, entries[game]):
                found.append(view(fold(game, events)))
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    finished = [game for game in found if game.status == "finished"]
    read = await standings.read(store, [game.id for game in finished])
    for shown, standing in zip(finished, read, strict=True):
        _with_standing(shown, standing)
    return found


def _with_standing(game: views.Game, standing: Standing) -> views.Game:
    game.voided, game.unrated = standing.voided, standing.unrated
    return game


async def games_of(
    store: Store, player: str, which: GameFilter, cursor: str, limit: int
) -> views.Page[views.Game]:
    rows = await lists.read_rows(store, player, which, cursor, limit + 1)
    games = await read_games(store, [lists.game_of(row) for row in rows[:limit]])
    return views.Page(games, rows[limit - 1] if len(rows) > limit else None)
