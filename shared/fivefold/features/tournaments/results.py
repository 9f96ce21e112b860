"""What a tournament takes from a finished game."""

from collections.abc import Sequence

from fivefold.features.games.conduct import conduct_in
from fivefold.features.games.events import Event, GameFinished
from fivefold.features.tournaments.commands import Report
from fivefold.features.tournaments.events import Seat


def report_of(game: str, players: tuple[str, ...], events: Sequence[Event]) -> Report | None:
    """Returns None if the game has not finished."""
    if not isinstance(end := events[-1], GameFinished):
        return None
    results = zip(players, end.seats, strict=True)
    winner = next((player for player, seat in results if seat.result == "win"), None)
    facts = zip(end.seats, conduct_in(events), strict=True)
    seats = (Seat(seat.total, conduct.acted, conduct.left) for seat, conduct in facts)
    return Report(game, winner, tuple(seats))
