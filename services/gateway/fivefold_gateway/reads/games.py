"""Games, folded from their events."""

import asyncio
from collections.abc import Sequence

from fivefold import times
from fivefold.api import views
from fivefold.api.problems import Refusal, no_such
from fivefold.features.games import history, keys, lists, origins, uptime
from fivefold.features.games.events import Event, GameFinished
from fivefold.features.games.lists import GameFilter
from fivefold.features.games.publish import view
from fivefold.features.games.silence import silence_ends
from fivefold.features.games.state import Game, fold
from fivefold.features.moderation import standings, unrating
from fivefold.store.opening import Store
from fivefold_gateway.play import game_named

# Commands share the connection to the store, and would wait behind one long reply.
_GAMES_PER_READ = 8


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
    for start in range(0, len(games), _GAMES_PER_READ):
        some = games[start : start + _GAMES_PER_READ]
        entries = await history.read_entries(store, some)
        for game in some:
            if events := history.decode_events(game, entries[game]):
                found.append(await _view(store, fold(game, events)))
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    await _add_standings(store, [game for game in found if game.status == "finished"])
    await _add_bans(store, found)
    return found


async def _view(store: Store, game: Game) -> views.Game:
    has_plain_clock = game.turn_seconds and not game.auto_claim
    if game.status != "playing" or len(game.players) == 1 or has_plain_clock:
        shown = view(game)
    else:
        known = await uptime.read(store, keys.partition_of(game.id))
        shown = view(game, known.outages)
        if shown.turn and not game.turn_seconds:
            shown.turn.claimable_at = times.to_text(silence_ends(game, known.upgraded_at))
    is_old_duel = len(game.players) == 2 and not game.terms
    if is_old_duel and (terms := await origins.read(store, game.id)):
        shown.origin, shown.tournament = terms.origin, terms.tournament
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


async def games_of(
    store: Store, player: str, which: GameFilter, cursor: str, limit: int
) -> views.Page[views.Game]:
    return await _page(store, await lists.read_rows(store, player, which, cursor, limit + 1), limit)


async def public_games_of(
    store: Store, player: str, cursor: str, limit: int
) -> views.Page[views.Game]:
    return await _page(store, await lists.read_public(store, player, cursor, limit + 1), limit)


async def in_play(store: Store, cursor: str, limit: int) -> views.Page[views.Game]:
    page = await _page(store, await lists.read_playing(store, cursor, limit + 1), limit)
    # The list follows a game's end a moment later.
    return views.Page([game for game in page.items if game.status == "playing"], page.next)


async def _page(store: Store, rows: list[str], limit: int) -> views.Page[views.Game]:
    games = await read_games(store, [lists.game_of(row) for row in rows[:limit]])
    return views.Page(games, rows[limit - 1] if len(rows) > limit else None)
