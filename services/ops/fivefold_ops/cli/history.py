"""`fivefold history`."""

import re
import unicodedata
from typing import Any

import rich_click as click
from msgspec.structs import asdict, replace

from fivefold import times
from fivefold.api.views import Player
from fivefold.games.events import Event
from fivefold.games.history import read_events
from fivefold.games.publish import public_events, view
from fivefold.games.state import fold
from fivefold.operators import standings
from fivefold.operators.actions import Standing
from fivefold.players import accounts
from fivefold.store.opening import Store
from fivefold_ops.cli import runner, timeline
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings import options, selection
from fivefold_ops.settings.options import Typed, option

Point = tuple[int | None, int | None]
"""A version, or else a time."""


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
    """Shows a game move by move, and its cards at the end or --at a point."""

    async def read(store: Store) -> tuple[str, list[Event], dict[str, Player], Standing]:
        found = await selection.find_game(store, game)
        events = await read_events(store, found)
        seated = getattr(events[0], "players", ()) if events else ()
        [standing] = await standings.read(store, [found])
        return found, events, await accounts.players(store, seated, unmasked=True), standing

    game, events, players, standing = runner.on_store(given, read)
    names = {player: known.name for player, known in players.items()}
    if len(set(names.values())) < len(names):
        names = {player: f"{name} ({player})" for player, name in names.items()}
    try:
        then = fold(game, events[: _version_at(events, at)])
        shown = {
            "game": replace(view(then), **asdict(standing)),
            "events": public_events(game, then.history),
        }
        moves = timeline.moves(then, names)
    except (ValueError, LookupError, OverflowError):
        raise CannotRun(f"Game {game} is damaged. Run `fivefold audit --game {game}`.") from None
    marks = {"practice": then.practice} | asdict(standing)
    terms = ", ".join([then.rules.id, *(mark for mark, applies in marks.items() if applies)])
    output.result(
        shown | {"players": list(players.values())},
        f"Game {game} ({terms}) at version {then.version} of {len(events)}",
        *(f"{known.name} is player {player}" for player, known in players.items()),
        *("", moves, "", timeline.cards(then, names), "", timeline.standing(then, names)),
    )


def _version_at(events: list[Event], at: Point | None) -> int:
    version, time = at or (len(events), None)
    began = events[0].at
    if time is not None:
        if time < began:
            raise CannotRun(f"The game began later, at {times.to_text(began)}.")
        return sum(event.at <= time for event in events)
    if not version or version > len(events):
        raise CannotRun(f"The game has versions 1 to {len(events)}, and no version {version}.")
    return version
