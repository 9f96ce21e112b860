"""Each player's statistics, and their record against each opponent."""

from itertools import permutations

from fivefold.api.events import Result
from fivefold.games.events import GameFinished
from fivefold.games.history import LogEntry
from fivefold_ranking.changes import Changes

_STANDING: dict[Result | None, int] = {"win": 2, "tie": 1, "loss": 0}


def project(entry: LogEntry, changes: Changes) -> None:
    if isinstance(entry.event, GameFinished) and not entry.practice:
        _count(entry, entry.event, changes)
        _compare(entry, entry.event, changes)


def _count(entry: LogEntry, event: GameFinished, changes: Changes) -> None:
    for player, seat in zip(entry.players, event.seats, strict=True):
        stats = changes.key("stats", player)
        if seat.result:
            changes.count(stats, f"{entry.rules}:{seat.result}")
        if seat.full_card:
            changes.count(stats, f"{entry.rules}:games")
            changes.count(stats, f"{entry.rules}:sum", seat.total)
            changes.raise_to(stats, f"{entry.rules}:best", seat.total)


def _compare(entry: LogEntry, event: GameFinished, changes: Changes) -> None:
    """Head to head. Two who both lost at a table have settled nothing between them."""
    seats = zip(entry.players, (_STANDING.get(seat.result, 0) for seat in event.seats), strict=True)
    for (player, mine), (rival, theirs) in permutations(seats, 2):
        if mine or theirs:
            result = "tie" if mine == theirs else "win" if mine > theirs else "loss"
            changes.add(changes.key("rivals", player), rival)
            changes.count(changes.key("record", player), f"{rival}:{result}")
