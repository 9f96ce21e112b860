"""What each player has done so far."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from fivefold.features.tournaments.state import Pairs, Tournament

Voids = Mapping[str, Collection[str]]
"""By game, the players whose seats an operator has voided. One alone is disqualified."""
NO_VOIDS: Voids = {}


class Score(Struct):
    player: str
    seed: int
    points: float = 0.0
    wins: int = 0
    byes: int = 0
    stage: int = 0
    """The last round that they won, or had a bye in."""
    met: list[tuple[str, float]] = []
    """The opponent in each decided game, with the points that were taken from them."""
    throws: list[int] = []
    """For each game, 1 if they threw first, and otherwise -1."""
    buchholz: float = 0.0
    sonneborn_berger: float = 0.0
    head_to_head: tuple[int, ...] = ()
    """Wins less losses against those who are level, and then against those who still are."""

    @property
    def lead(self) -> int:
        """How many more first throws they have had than second ones."""
        return sum(self.throws)


def scores_of(tournament: Tournament, voids: Voids = NO_VOIDS) -> dict[str, Score]:
    """Returns the scores in the order of seeding, without their tie-breaks."""
    scores = {player: Score(player, seed) for seed, player in enumerate(tournament.players)}
    for number, pairings in enumerate(tournament.rounds, 1):
        for players, game in pairings:
            for seat, player in enumerate(players):
                score = scores[player]
                if game is None:
                    score.points, score.byes, score.stage = score.points + 1, score.byes + 1, number
                    continue
                score.throws.append(-1 if seat else 1)
                if game not in tournament.results:
                    continue
                winner = winner_of(tournament, game, players, voids)
                is_void = player in voids.get(game, ())
                points = 0 if is_void else 0.5 if winner is None else int(winner == player)
                score.points, score.wins = score.points + points, score.wins + (points == 1)
                score.stage = number if winner == player else score.stage
                score.met.append((players[1 - seat], points))
    return scores


def winner_of(
    tournament: Tournament, game: str, players: tuple[str, ...], voids: Voids
) -> str | None:
    """Returns a decided game's winner, who is the opponent if a player is disqualified."""
    left = [player for player in players if player not in voids.get(game, ())]
    return left[0] if len(left) == 1 else tournament.results[game].winner


def disqualified(voids: Voids) -> set[str]:
    return {player for players in voids.values() if len(players) == 1 for player in players}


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
