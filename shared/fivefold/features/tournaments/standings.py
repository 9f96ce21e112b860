"""Who leads a tournament, and who holds its title."""

from fivefold.api.tournaments import TieBreak
from fivefold.features.tournaments import first_edition, formats, knockout, tie_breaks
from fivefold.features.tournaments.events import TournamentFinished
from fivefold.features.tournaments.scores import NO_VOIDS, Score, Voids, disqualified
from fivefold.features.tournaments.state import Tournament


def ranked(tournament: Tournament, voids: Voids = NO_VOIDS) -> list[Score]:
    rank = first_edition.ranked if tournament.is_first_edition else tie_breaks.ranked
    return rank(tournament, voids)


def order_of(tournament: Tournament) -> tuple[TieBreak, ...]:
    is_old = tournament.is_first_edition
    return first_edition.ORDER if is_old else tie_breaks.ORDER[tournament.terms.format]


def tie_break_between(tournament: Tournament, one: Score, other: Score) -> TieBreak | None:
    """Returns the tie-break that parts two players, or None if they are not level."""
    order = order_of(tournament)
    own, others = (tie_breaks.merit(tournament, score, order) for score in (one, other))
    names: list[TieBreak | None] = [None, None, *order]
    return next(name for place, name in enumerate(names) if own[place] != others[place])


def best_left(tournament: Tournament, voids: Voids = NO_VOIDS) -> str | None:
    """Returns the best who is still in, is not disqualified, and has played a game."""
    cheats = disqualified(voids)
    left = set(formats.contenders(tournament)) - cheats
    if cheats and not left and tournament.terms.format == "knockout":
        left = set(knockout.contenders(tournament, unless_by=cheats)) - cheats
    if not tournament.is_first_edition:
        left &= tournament.have_played
    return next((one.player for one in ranked(tournament, voids) if one.player in left), None)


def champion(tournament: Tournament, voids: Voids) -> str | None:
    """Returns who holds the title now. Nobody does if a win of theirs is voided whole."""
    if not isinstance(end := tournament.history[-1], TournamentFinished):
        return None
    winner = best_left(tournament, voids) if disqualified(voids) else end.winner
    is_void = any(winner in voids.get(game, ()) for game in tournament.won_by(winner))
    return None if is_void else winner
