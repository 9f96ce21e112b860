"""Where the rules differ for a tournament that was seeded before format 3. Never change these.

Such a tournament also keeps its absent players, and its winner need not have played.
"""

from fivefold.api.tournaments import TieBreak
from fivefold.features.tournaments import swiss
from fivefold.features.tournaments.scores import NO_VOIDS, Score, Voids, scores_of
from fivefold.features.tournaments.state import Pairs, Tournament
from fivefold.features.tournaments.tie_breaks import merit

ORDER: tuple[TieBreak, ...] = ("buchholz", "sonneborn_berger", "wins", "seed")


def ranked(tournament: Tournament, voids: Voids = NO_VOIDS) -> list[Score]:
    """A bye adds nothing to the tie-breaks, and a game in play counts as lost by both."""
    scores = scores_of(tournament, voids)
    for (one, other), _ in tournament.playing.values():
        scores[one].met.append((other, 0))
        scores[other].met.append((one, 0))
    for score in scores.values():
        for opponent, points in score.met:
            score.buchholz += scores[opponent].points
            score.sonneborn_berger += scores[opponent].points * points
    return sorted(scores.values(), key=lambda one: merit(tournament, one, ORDER), reverse=True)


def swiss_round(tournament: Tournament) -> Pairs:
    """A bye goes to whoever leaves the nearest scores."""
    is_long = tournament.planned_rounds > len(tournament.players) // 2
    return swiss.best_round(tournament, bye_queue=[], is_long=is_long)
