"""What differs between the formats, and who can still win."""

from collections.abc import Callable
from typing import NamedTuple

from fivefold.api import tournaments as api
from fivefold.features.tournaments import first_edition, knockout, round_robin, swiss
from fivefold.features.tournaments.state import Pairs, Tournament


class Format(NamedTuple):
    most_players: int
    rounds_for: Callable[[int, int | None], int]
    """From the number of players, and the number that was asked for."""
    next_round: Callable[[Tournament], Pairs]


FORMATS: dict[api.Format, Format] = {
    "swiss": Format(swiss.MOST_PLAYERS, swiss.rounds_for, swiss.next_round),
    "knockout": Format(knockout.MOST_PLAYERS, knockout.rounds_for, knockout.next_round),
    "round_robin": Format(round_robin.MOST_PLAYERS, round_robin.rounds_for, round_robin.next_round),
}


def contenders(tournament: Tournament) -> list[str]:
    is_knockout = tournament.terms.format == "knockout"
    return knockout.contenders(tournament) if is_knockout else tournament.staying


def next_round(tournament: Tournament) -> Pairs:
    """Returns the next round's pairs, or none if the tournament is over."""
    if len(tournament.rounds) >= tournament.planned_rounds or len(contenders(tournament)) < 2:
        return []
    if tournament.is_first_edition and tournament.terms.format == "swiss":
        return first_edition.swiss_round(tournament)
    return FORMATS[tournament.terms.format].next_round(tournament)
