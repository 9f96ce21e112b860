from random import Random
from statistics import fmean, stdev

import pytest

from fivefold.features.games.state import empty_seat
from fivefold.rules import RULES
from fivefold.solver.review import analyse
from fivefold_bot.levels import casual, perfect, strong
from tests.solver.games import SeededGame
from tests.support.tables import solver_for


def seats_played(count, rules, strategy):
    games = (SeededGame(rules, number).finish(strategy) for number in range(count))
    return [analyse(solver_for(rules), game.id, game.history).seats[0] for game in games]


@pytest.mark.parametrize("rules", RULES)
def test_the_perfect_bot_averages_par_and_makes_no_mistakes(rules, long):
    solver = solver_for(rules)
    seats = seats_played(200 if long else 30, rules, perfect(solver))
    totals = [seat.total for seat in seats]
    assert abs(fmean(totals) - solver.par) < 3 * stdev(totals) / len(totals) ** 0.5
    assert {seat.mistakes for seat in seats} == {0}


@pytest.mark.parametrize("rules", RULES)
def test_the_strong_bot_errs_a_little_and_the_casual_bot_more(rules, long):
    strong_loss, casual_loss = (
        fmean(seat.mistakes for seat in seats_played(40 if long else 15, rules, strategy))
        for strategy in (strong(solver_for(rules), Random(1)), casual(RULES[rules]))
    )
    assert 2 < strong_loss < 12
    assert casual_loss > strong_loss + 5


def test_the_casual_bot_takes_the_most_points_now_and_the_perfect_bot_looks_ahead():
    position = empty_seat("ann"), (6, 6, 6, 6, 5), 3
    assert casual(RULES["yahtzee"])(*position).box == "three_of_a_kind"
    assert perfect(solver_for("yahtzee"))(*position).box == "sixes"
