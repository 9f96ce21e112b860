"""Games, folded from their events."""

import asyncio
from collections.abc import Sequence

from fivefold.api import views
from fivefold.api.problems import Refusal, no_such
from fivefold.batches import batched
from fivefold.engine.streams import Entries
from fivefold.features.games import history, keys, origins, uptime
from fivefold.features.games.events import Event, GameFinished
from fivefold.features.games.publish import view
from fivefold.features.games.state import Game, fold
from fivefold.features.moderation import standings, unrating
from fivefold.store.opening import Store
from fivefold_gateway.play import game_named

# Commands share the connection to the store, and would wait behind one long reply.
GAMES_PER_READ = 16


async def read_history(store: Store, text: str) -> tuple[str, list[Event]]:
    """Returns a game's id and its events. Raises `Refusal` if there is no such game."""
    game = game_named(store, text)
    events = await history.read_events(store, game)
    if not events:
        raise no_such("game")
    return game, events


async def read_game(store: Store, text: str) -> views.Game:
    return await as_it_stood(store, *await read_history(store, text))


async def as_it_stood(
    store: Store, game: str, events: list[Event], at: int | None = None
) -> views.Game:
    if at and at > len(events):
        raise Refusal("not_found", f"The game has versions 1 to {len(events)}, not {at}.")
    shown = await _view(store, fold(game, events[:at]))
    await _add_standings(store, [shown] if isinstance(events[-1], GameFinished) else [])
    await _add_bans(store, [shown])
    return shown


async def read_games(store: Store, games: Sequence[str]) -> list[views.Game]:
    found = []
    for some in batched(games, GAMES_PER_READ):
        entries = await history.read_entries(store, some)
        found += [shown for game in some if (shown := await folded(store, game, entries[game]))]
    await add_marks(store, found)
    return found


async def folded(store: Store, game: str, entries: Entries) -> views.Game | None:
    """A game's view without its marks, or None if there is no such game."""
    events = history.decode_events(game, entries)
    await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    return await _view(store, fold(game, events)) if events else None


async def add_marks(store: Store, games: list[views.Game]) -> None:
    """Shows what voids and bans have made of the games by now."""
    await _add_standings(store, [game for game in games if game.status == "finished"])
    await _add_bans(store, games)


async def add_origins(store: Store, duels: list[views.Game]) -> None:
    known = await origins.read_many(store, [duel.id for duel in duels])
    for duel in duels:
        if terms := known.get(duel.id):
            duel.origin, duel.tournament = terms.origin, terms.tournament


async def _view(store: Store, game: Game) -> views.Game:
    has_plain_clock = game.turn_seconds and not game.auto_claim
    if game.status != "playing" or len(game.players) == 1 or has_plain_clock:
        shown = view(game)
    else:
        known = await uptime.read(store, keys.partition_of(game.id))
        shown = view(game, known.outages, known.upgraded_at)
    if len(game.players) == 2 and not game.terms:
        await add_origins(store, [shown])
    return shown


async def _add_standings(store: Store, finished: list[views.Game]) -> None:
    read = await standings.read(store, [game.id for game in finished])
    for game, standing in zip(finished, read, strict=True):
        standings.mark(game, standing)


async def _add_bans(store: Store, games: list[views.Game]) -> None:
    """A duel that a ban has cut into shows so at once, before it has its standing."""
    rated = {game.id: game for game in games if game.rated}
    for cut in await unrating.among(store, list(rated)):
        rated[cut].rated, rated[cut].unrated = False, rated[cut].status == "finished"
