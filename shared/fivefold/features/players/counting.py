"""Each player's statistics, and their results against each opponent."""

from itertools import permutations
from typing import NamedTuple

from fivefold.api.events import Result
from fivefold.features.changes import Changes
from fivefold.features.games.events import FinalSeat, GameFinished
from fivefold.features.games.history import LogEntry

_PLACES: dict[Result | None, int] = {"win": 2, "tie": 1, "loss": 0}


class Finished(NamedTuple):
    rules: str
    players: tuple[str, ...]
    seats: tuple[FinalSeat, ...]


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    if isinstance(entry.event, GameFinished) and not entry.practice:
        game = Finished(entry.rules, entry.players, entry.event.seats)
        count_cards(game, changes, 1)
        count_results(game, changes, 1)


def count_cards(game: Finished, changes: Changes, times: int) -> None:
    """Counts a game's cards. With -1 it takes them back, but leaves the best as it is."""
    for player, seat in zip(game.players, game.seats, strict=True):
        if seat.full_card and times:
            stats = changes.key("stats", player)
            changes.count(stats, f"{game.rules}:games", times)
            changes.count(stats, f"{game.rules}:sum", times * seat.total)
            changes.raise_to(stats, f"{game.rules}:best", seat.total)


def count_results(game: Finished, changes: Changes, times: int) -> None:
    """Counts wins, ties and losses. Two who both lost at a table get no result between them."""
    seats = list(zip(game.players, game.seats, strict=True)) if times else []
    for player, seat in seats:
        if seat.result:
            changes.count(changes.key("stats", player), f"{game.rules}:{seat.result}", times)
    places = ((player, _PLACES.get(seat.result, 0)) for player, seat in seats)
    for (player, mine), (rival, theirs) in permutations(places, 2):
        if mine or theirs:
            result = "tie" if mine == theirs else "win" if mine > theirs else "loss"
            changes.count_against(player, rival, result, times)
