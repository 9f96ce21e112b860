"""The bots' strategies in a seeded, rated league: `python -m benchmarks.league`.

It exits with 1 unless their mean ratings come out in the order of their strength.
"""

import argparse
import sys
from itertools import combinations, cycle, pairwise
from random import Random

from benchmarks import rig
from fivefold.features.ratings import entries
from fivefold.rules import RULES
from fivefold_bot.levels import casual, perfect, strong
from tests.solver.games import SeededGame
from tests.support.tables import solver_for

_SCORES = {"win": 1.0, "tie": 0.5, "loss": 0.0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=6000)
    parser.add_argument("--rules", choices=RULES, default="general")
    given = parser.parse_args()
    solver = solver_for(given.rules)
    bots = {
        "casual": casual(RULES[given.rules]),
        "strong": strong(solver, Random(1)),
        "perfect": perfect(solver),
    }
    ratings, sums = dict.fromkeys(bots, entries.UNRATED), dict.fromkeys(bots, 0.0)
    in_order, settled = 0, 0
    for number, pair in zip(range(1, given.games + 1), cycle(combinations(bots, 2))):
        seeded = SeededGame(given.rules, number, pair)
        game = seeded.finish(lambda seat, dice, throws: bots[seat.player](seat, dice, throws))
        duel = entries.Duel(game.id, 0, given.rules, pair, _SCORES[game.seats[0].result])
        after = entries.played(duel, tuple(ratings[bot] for bot in pair)).after
        ratings.update(zip(pair, after, strict=True))
        sums = {bot: sums[bot] + ratings[bot].rating for bot in bots}
        in_order += _rises([one.rating for one in ratings.values()])
        settled = settled if _rises(list(sums.values())) else number
    rows = [[bot, ratings[bot].rating, sums[bot] / given.games] for bot in bots]
    rig.show(f"{given.games:,} duels of {given.rules}", ["bot", "last rating", "mean rating"], rows)
    print(f"The ratings were in order after {in_order / given.games:.0%} of the games.")
    print(f"Their means have been in order since game {settled + 1:,}.")
    sys.exit(settled == given.games)


def _rises(values: list[float]) -> bool:
    return all(one < other for one, other in pairwise(values))


if __name__ == "__main__":
    main()
