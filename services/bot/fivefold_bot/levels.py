"""How each level picks its move, from what any player can see of the game."""

from collections.abc import Callable
from functools import cache
from random import Random

import numpy as np

from fivefold.api.coach import Level, Move
from fivefold.rules import RuleSet
from fivefold.solver.holds import Faces
from fivefold.solver.solve import Seat, Solver, scoring_of

Strategy = Callable[[Seat, Faces, int], Move]
"""From the bot's seat, the dice and the throws made, to its move."""

# The standard deviation, in points, of the strong bot's error in judging a move.
_MISJUDGEMENT = 0.7
_RANDOM = Random()


def casual(rules: RuleSet) -> Strategy:
    """Gets the most out of this turn, with no thought for the turns to come."""
    return perfect(_short_sighted(rules))


def strong(solver: Solver, random: Random) -> Strategy:
    """Never blunders, but gets close calls wrong."""
    return lambda seat, dice, throws: max(
        solver.hint(seat, dice, throws).moves,
        key=lambda move: random.gauss(move.expected, _MISJUDGEMENT),
    )


def perfect(solver: Solver) -> Strategy:
    """Maximises its own expected total, which is not the same as its chance to win."""
    return lambda seat, dice, throws: solver.hint(seat, dice, throws).moves[0]


def strategy_for(level: Level, rules: RuleSet, solver: Solver | None) -> Strategy:
    """Returns a level's strategy. With no table, every level plays as the casual one does."""
    if level == "casual" or solver is None:
        return casual(rules)
    return strong(solver, _RANDOM) if level == "strong" else perfect(solver)


@cache
def _short_sighted(rules: RuleSet) -> Solver:
    return Solver(rules, np.zeros(scoring_of(rules).shape))
