"""What each player has done so far, and the order that follows from it."""

from collections.abc import Container

from msgspec import Struct

from fivefold.features.tournaments.state import Pairs, Tournament


class Score(Struct):
    player: str
    seed: int
    points: float = 0.0
    wins: int = 0
    byes: int = 0
    stage: int = 0
    """The last round that they won, or had a bye in."""
    met: list[tuple[str, float]] = []
    """Each opponent, with the points that were taken from them."""
    throws: list[int] = []
    """For each game, 1 if they threw first, and otherwise -1."""
    buchholz: float = 0.0
    sonneborn_berger: float = 0.0

    @property
    def lead(self) -> int:
        """How many more first throws they have had than second ones."""
        return sum(self.throws)


def scores_of(tournament: Tournament, voided: Container[str] = ()) -> dict[str, Score]:
    """Returns the scores in the order of seeding. A voided game gives no points."""
    scores = {player: Score(player, seed) for seed, player in enumerate(tournament.players)}
    for number, pairings in enumerate(tournament.rounds, 1):
        for players, game in pairings:
            for seat, player in enumerate(players):
                score = scores[player]
                if game is None:
                    score.points, score.byes, score.stage = score.points + 1, score.byes + 1, number
                    continue
                winner = tournament.winners.get(game, "")
                points = 0 if game in voided else 0.5 if winner is None else int(winner == player)
                score.points, score.wins = score.points + points, score.wins + (points == 1)
                score.stage = number if winner == player else score.stage
                score.met.append((players[1 - seat], points))
                score.throws.append(-1 if seat else 1)
    for score in scores.values():
        for opponent, points in score.met:
            score.buchholz += scores[opponent].points
            score.sonneborn_berger += scores[opponent].points * points
    return scores


def ranked(tournament: Tournament, voided: Container[str] = ()) -> list[Score]:
    is_knockout = tournament.terms.format == "knockout"

    def merit(one: Score) -> tuple[float, ...]:
        stage = one.stage if is_knockout else 0
        return stage, one.points, one.buchholz, one.sonneborn_berger, one.wins, -one.seed

    return sorted(scores_of(tournament, voided).values(), key=merit, reverse=True)


def seated(pairs: Pairs, scores: dict[str, Score]) -> Pairs:
    """Orders each pair: first is who has begun less often, then who did not last time.

    Otherwise the pairs alternate.
    """

    def claim(player: str) -> tuple[int, list[int]]:
        return scores[player].lead, scores[player].throws[-1:]

    return [
        tuple(sorted(pair[:: -1 if place % 2 else 1], key=claim))
        for place, pair in enumerate(pairs)
    ]
