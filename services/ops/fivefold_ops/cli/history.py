"""`fivefold history`."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

import rich_click as click

from fivefold import ids, times
from fivefold.api.problems import Refusal
from fivefold.api.views import Player
from fivefold.features.games import origins
from fivefold.features.games.events import Event, Terms
from fivefold.features.games.history import read_events
from fivefold.features.games.publish import public_events, view
from fivefold.features.games.state import fold
from fivefold.features.imports import history as imports
from fivefold.features.imports import publish as imported
from fivefold.features.moderation import lookup, standings
from fivefold.features.moderation.actions import Standing
from fivefold.features.players import accounts
from fivefold.features.tournaments import history as tournament_history
from fivefold.features.tournaments import state, use_cases
from fivefold.store.opening import Store
from fivefold_ops.cli import runner, timeline, tournaments
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings import options, selection
from fivefold_ops.settings.options import Typed, option

Point = tuple[int | None, int | None]
"""A version, or else a time."""
_Read = tuple[str, list[Event], dict[str, Player], Standing, Terms | None]


def _point(text: str) -> Point:
    if version := re.fullmatch(
        r"v?([0-9]{1,6})", unicodedata.normalize("NFKC", text).strip().lower()
    ):
        return int(version[1]), None
    try:
        return None, times.from_typed(text)
    except ValueError as error:
        raise ValueError(f"{error}, or a version such as 12") from None


@click.command()
@click.argument("game")
@option("--at", "A version, or a time (UTC unless it has an offset).", type=Typed("point", _point))
@options.store
def history(game: str, at: Point | None, **given: Any) -> None:
    """Shows a game move by move, or a tournament round by round, to its end or --at a point."""
    with suppress(Refusal):
        game = use_cases.id_in(game)
    if tournament_history.is_id(game):
        runner.on_store(given, lambda store: _tournament_history(store, game, at))
        return
    if ids.is_imported(result := lookup.cleaned(game)):
        runner.on_store(given, lambda store: _imported_history(store, result, at))
        return

    async def read(store: Store) -> _Read:
        found = await selection.find_game(store, game)
        events = await read_events(store, found)
        seated = getattr(events[0], "players", ()) if events else ()
        [standing] = await standings.read(store, [found])
        players = await accounts.players(store, seated, unmasked=True)
        return found, events, players, standing, await origins.read(store, found)

    game, events, players, standing, old_terms = runner.on_store(given, read)
    names = {player: known.name for player, known in players.items()}
    if len(set(names.values())) < len(names):
        names = {player: f"{name} ({player})" for player, name in names.items()}
    try:
        then = fold(game, events[: _version_at([event.at for event in events], at)])
        standings.mark(marked := view(then), standing)
        if old_terms:
            marked.origin, marked.tournament = old_terms.origin, old_terms.tournament
        shown = {"game": marked, "events": public_events(game, then.history)}
        moves = timeline.moves(then, names)
    except (ValueError, LookupError, OverflowError):
        raise CannotRun(f"Game {game} is damaged. Run `fivefold audit --game {game}`.") from None
    marks = {mark: getattr(marked, mark) for mark in ("practice", "voided", "unrated")}
    marks |= {f"{names[seat.player]} disqualified": seat.disqualified for seat in marked.seats}
    terms = ", ".join([then.rules.id, *(mark for mark, applies in marks.items() if applies)])
    output.result(
        shown | {"players": list(players.values())},
        f"Game {game} ({terms}) at version {then.version} of {len(events)}",
        *(f"{known.name} is player {player}" for player, known in players.items()),
        "",
        moves,
        "",
        timeline.cards(then, names),
        "",
        timeline.standing(then, names),
    )


async def _tournament_history(store: Store, typed: str, at: Point | None) -> None:
    found = await use_cases.find(store, typed)
    then = state.fold(found.id, found.history[: _version_at([e.at for e in found.history], at)])
    await tournaments.show_history(store, then, len(found.history))


async def _imported_history(store: Store, result_id: str, at: Point | None) -> None:
    if not (result := await imports.read(store, result_id)):
        raise CannotRun(f"There is no game {result_id!r}. Check the id.")
    if at:
        raise CannotRun(f"{result_id} is an imported result, so it has no moves. Leave --at out.")
    [standing] = await standings.read(store, [result.id])
    standings.mark(game := imported.view(result), standing)
    player = (await accounts.players(store, [result.player], unmasked=True))[result.player]
    voided = ", voided" if standing.voids_all(seats=1) else ""
    output.result(
        {"game": game, "events": [], "players": [player]},
        f"Game {result.id} ({result.rules}, imported{voided})",
        f"{player.name} is player {player.id}",
        "",
        f"{player.name} scored {result.total} at {times.to_text(result.finished_at)}.",
        f"The result was imported at {times.to_text(result.imported_at)}, and has no moves.",
    )


def _version_at(event_times: list[int], at: Point | None) -> int:
    version, time = at or (len(event_times), None)
    if time is not None:
        if time < event_times[0]:
            raise CannotRun(f"It began later, at {times.to_text(event_times[0])}.")
        return sum(one <= time for one in event_times)
    if not version or version > len(event_times):
        raise CannotRun(f"It has versions 1 to {len(event_times)}, and no version {version}.")
    return version
