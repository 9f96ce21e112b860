"""How believable a player's luck and accuracy are. See docs/operators/fair-play.md.

The luck test bets on each throw being a good one, at odds that are exactly fair for
that throw. Whatever the player does, and whenever they stop, honest dice multiply the stake by N
with a chance of at most 1 in N (Ville's inequality). A z-score would not do: extra bonuses give
luck a long upper tail, so it would accuse honest players.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from fivefold.features.games.events import BoxScored, DiceRolled, Event
from fivefold.features.games.state import Game
from fivefold.solver.holds import Values, chances, roll_of, row_of
from fivefold.solver.review import Review
from fivefold.solver.solve import Solver

LUCK_ODDS_EXPONENT = 6
ACCURACY_MIN_CARDS = 10
ACCURACY_MAX_LOSS = 1.0

# Bold bets catch a few wild games, and timid ones a small edge over thousands.
_BETS_ON_POINTS = 0.5 ** np.arange(2, 11)
_BETS_ON_RANK = 0.5 ** np.arange(-2, 7)
_BETS = len(_BETS_ON_POINTS) + len(_BETS_ON_RANK)
# Wider than any throw of a shipped set. A house rule's jackpot would overflow the bets.
_WIDEST_STAKE = 400


class Figures(Struct):
    """A part of a card counts as a fraction. Honest dice give such luck 1 time in 10^exponent."""

    player: str
    reasons: list[str]
    games: int
    cards: float
    luck_per_card: float
    odds_exponent: float
    mistakes_per_card: float
    decisions: int
    best_moves: int


class _Totals:
    def __init__(self) -> None:
        self.games = self.decisions = self.best_moves = 0
        self.cards = self.telling_cards = self.luck = self.mistakes = 0.0
        self.log_winnings = np.zeros(_BETS)


class FairPlay:
    """Adds up games, finished or not: leaving out abandoned ones would look like luck."""

    def __init__(self) -> None:
        self._totals: defaultdict[str, _Totals] = defaultdict(_Totals)

    def add(self, solver: Solver, game: str, history: Iterable[Event]) -> None:
        review = Review(solver, game)
        for event in history:
            if isinstance(event, DiceRolled):
                totals = self._totals[review.game.players[event.seat]]
                totals.log_winnings += _log_winnings(solver, review.game, event)
            elif isinstance(event, BoxScored):
                totals = self._totals[review.game.players[event.seat]]
                totals.cards += 1 / len(solver.rules.boxes)
                totals.telling_cards += _difficulty(solver) / len(solver.rules.boxes)
            review.add(event)
        for seat in review.analysis.seats:
            totals = self._totals[seat.player]
            totals.games += 1
            totals.luck += seat.luck
            totals.mistakes += seat.mistakes
            totals.decisions += len(seat.decisions)
            totals.best_moves += sum(not decision.cost for decision in seat.decisions)

    def merge(self, other: "FairPlay") -> None:
        """Takes in games that were added elsewhere, such as in another process."""
        for player, theirs in other._totals.items():
            mine = self._totals[player]
            for name, value in vars(theirs).items():
                setattr(mine, name, getattr(mine, name) + value)

    def figures(self) -> list[Figures]:
        """Everyone who has had a seat, the luckiest first."""
        found = [_figures(*item) for item in self._totals.items()]
        return sorted(found, key=lambda one: (-one.odds_exponent, one.player))


def _difficulty(solver: Solver) -> float:
    """Anybody loses little on a card of few choices or points, which counts as a part of Yacht."""
    choices = (len(solver.rules.boxes) - 1) * solver.rules.throws
    return min(1, choices / (11 * 3)) ** 2 * min(1, solver.par / 166)


def _log_winnings(solver: Solver, game: Game, event: DiceRolled) -> Values:
    rolls = solver.turn(game.seats[event.seat]).rolls(game.throws + 1)
    chance = chances()[row_of(game.dice[place] for place in game.held)]
    # Points show a few huge throws. Ranks show a steady edge, which those would drown.
    order = rolls.argsort()
    below = chance[order].cumsum() - chance[order]
    ranks = below[rolls[order].searchsorted(rolls)]
    points = rolls / max(1, np.ptp(rolls) / _WIDEST_STAKE)
    gains = np.vstack([np.outer(_BETS_ON_POINTS, points), np.outer(_BETS_ON_RANK, ranks)])
    gains -= gains[:, [roll_of(event.dice)]]
    price: Values = np.log((np.exp(gains) * chance).sum(axis=1))
    return -price


def _figures(player: str, totals: _Totals) -> Figures:
    cards = round(totals.cards, 2)
    log_mean = float(np.logaddexp.reduce(totals.log_winnings)) - math.log(_BETS)
    exponent = max(0.0, log_mean / math.log(10))
    loss = totals.mistakes / (totals.cards or 1)
    reasons = []
    if exponent >= LUCK_ODDS_EXPONENT:
        reasons.append("luck")
    telling = round(totals.telling_cards, 2)
    if telling >= ACCURACY_MIN_CARDS and totals.mistakes / telling < ACCURACY_MAX_LOSS:
        reasons.append("accuracy")
    return Figures(
        player,
        reasons,
        totals.games,
        cards,
        totals.luck / (totals.cards or 1),
        exponent,
        loss,
        totals.decisions,
        totals.best_moves,
    )
