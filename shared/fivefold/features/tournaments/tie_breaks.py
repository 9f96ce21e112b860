"""The order of the standings. Byes count as in FIDE's regulations (C.07, article 16.4)."""

from collections.abc import Sequence
from itertools import groupby

from fivefold.api.tournaments import Format, TieBreak
from fivefold.features.tournaments import round_robin
from fivefold.features.tournaments.scores import NO_VOIDS, Score, Voids, disqualified, scores_of
from fivefold.features.tournaments.state import Tournament

ORDER: dict[Format, tuple[TieBreak, ...]] = {
    "swiss": ("buchholz", "sonneborn_berger", "wins", "head_to_head", "seed"),
    "knockout": ("buchholz", "sonneborn_berger", "wins", "head_to_head", "seed"),
    # All have the same opponents, so Buchholz says nothing.
    "round_robin": ("sonneborn_berger", "wins", "head_to_head", "seed"),
}


def ranked(tournament: Tournament, voids: Voids = NO_VOIDS) -> list[Score]:
    scores, order = scores_of(tournament, voids), ORDER[tournament.terms.format]
    is_round_robin = tournament.terms.format == "round_robin"
    lent_a_bye = _as_if_all_stayed(tournament, scores) if is_round_robin else []
    strengths = {player: one.points for player, one in scores.items()}
    if cheats := disqualified(voids):
        # A cheat's lost points would otherwise lower the tie-breaks of all who met them.
        as_played = scores_of(tournament)
        strengths |= {one: as_played[one].points + (one in lent_a_bye) for one in cheats}
    for score in scores.values():
        _add_up(score, strengths, tournament.planned_rounds)

    def before_meetings(one: Score) -> tuple[object, ...]:
        return merit(tournament, one, order[: order.index("head_to_head")])

    for _, level in groupby(sorted(scores.values(), key=before_meetings), key=before_meetings):
        _compare_meetings(list(level))
    for score in map(scores.__getitem__, lent_a_bye):
        score.points, score.byes = score.points - 1, score.byes - 1
        _add_up(score, strengths, tournament.planned_rounds)
    return sorted(scores.values(), key=lambda one: merit(tournament, one, order), reverse=True)


def merit(tournament: Tournament, one: Score, order: Sequence[TieBreak]) -> tuple[object, ...]:
    """Returns what a player ranks by. The greater ranks higher."""
    stage = one.stage if tournament.terms.format == "knockout" else 0
    values = (-one.seed if name == "seed" else getattr(one, name) for name in order)
    return stage, one.points, *values


def _add_up(score: Score, strengths: dict[str, float], rounds: int) -> None:
    """A bye is a win over a dummy with the player's own points, but at most half the rounds."""
    games = [(strengths[opponent], points) for opponent, points in score.met]
    games += [(min(score.points, rounds / 2), 1)] * score.byes
    score.buchholz = float(sum(strength for strength, _ in games))
    score.sonneborn_berger = float(sum(strength * points for strength, points in games))


def _as_if_all_stayed(tournament: Tournament, scores: dict[str, Score]) -> list[str]:
    """Counts each leaver as giving up every game, so that leaving does nobody a favour.

    Returns the leavers who have been lent the bye that they would have had.
    """
    lent = []
    for number, pairings in enumerate(tournament.rounds):
        paired = {player for pairing in pairings for player in pairing.players}
        for pair in round_robin.scheduled(list(tournament.players), number):
            present = [scores[one] for one in pair if one in paired]
            match present, [scores[one] for one in pair if one not in paired]:
                case [stayer], [leaver]:
                    stayer.byes, stayer.wins = stayer.byes - 1, stayer.wins + 1
                    stayer.met.append((leaver.player, 1))
                    leaver.met.append((stayer.player, 0))
                case [], [leaver]:
                    leaver.points, leaver.byes = leaver.points + 1, leaver.byes + 1
                    lent.append(leaver.player)
    return lent


def _compare_meetings(level: list[Score]) -> None:
    players = {one.player for one in level}
    for one in level:
        balance = sum(points == 1 for opponent, points in one.met if opponent in players)
        balance -= sum(points == 0 for opponent, points in one.met if opponent in players)
        one.head_to_head += (balance,)
    for balances in {one.head_to_head for one in level}:
        if 1 < len(still := [one for one in level if one.head_to_head == balances]) < len(level):
            _compare_meetings(still)
