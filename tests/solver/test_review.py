from random import Random

import pytest

from fivefold.features.games.commands import Forfeit, Hold, Roll, Score
from fivefold.features.games.events import BoxScored, DiceRolled
from fivefold.rules import RULES
from fivefold.solver.review import analyse
from fivefold_bot.levels import perfect
from tests.solver.games import SeededGame, any_move
from tests.support.tables import solver_for


def analysis_of(game):
    return analyse(solver_for(game.rules.id), game.id, game.history)


@pytest.mark.parametrize("rules", RULES)
def test_par_and_luck_less_mistakes_is_the_total_for_every_seat(rules):
    strategy = any_move(solver_for(rules), Random(1))
    for number in range(10):
        game = SeededGame(rules, number, ("ann", "bob", "cy")).finish(strategy)
        for seat, found in zip(game.seats, analysis_of(game).seats, strict=True):
            assert (found.player, found.total) == (seat.player, seat.total)
            assert found.par + found.luck - found.mistakes == pytest.approx(seat.total, abs=1e-6)
            assert found.mistakes == pytest.approx(sum(one.cost for one in found.decisions))
            assert found.mistakes > 0


def test_the_curve_runs_from_par_through_each_own_throw_and_box_to_the_total():
    solver = solver_for("yahtzee")
    game = SeededGame("yahtzee", 1, ("ann", "bob")).finish(perfect(solver))
    curve = analysis_of(game).seats[1].curve
    own = [
        version
        for version, event in enumerate(game.history, 1)
        if isinstance(event, DiceRolled | BoxScored) and event.seat == 1
    ]
    assert [point.version for point in curve] == [3, *own]
    assert (curve[0].expected, curve[-1].expected) == (solver.par, game.seats[1].total)


def test_a_mistake_costs_the_gap_between_the_best_move_and_the_one_played():
    seeded = SeededGame("general", 1)
    seeded.send(Roll())
    dice = seeded.game.dice
    moves = solver_for("general").hint(seeded.game.seats[0], dice, 1).moves
    seeded.send(Score(moves[-1].box, cross_off=True))

    (decision,) = analysis_of(seeded.game).seats[0].decisions
    assert (decision.version, decision.dice, decision.throws) == (3, dice, 1)
    assert (decision.played, decision.best) == (moves[-1], moves[0])
    assert decision.cost == moves[0].expected - moves[-1].expected


def test_only_the_hold_in_force_at_a_throw_is_judged():
    seeded = SeededGame("general", 1)
    for command in (Roll(), Hold((0, 1, 2, 3, 4)), Hold((1,)), Roll(), Roll()):
        seeded.send(command)
    decisions = analysis_of(seeded.game).seats[0].decisions
    assert [(one.version, one.played.hold) for one in decisions] == [(5, (1,)), (6, (1,))]


def test_a_forfeited_card_is_accounted_for_as_far_as_it_went():
    seeded = SeededGame("yahtzee", 1, ("ann", "bob"))
    for command in (Roll(), Score("chance"), Roll(), Forfeit()):
        seeded.send(command)
    ann, bob = analysis_of(seeded.game).seats
    assert (ann.total, bob.total, bob.decisions) == (seeded.game.seats[0].total, 0, [])
    for seat in (ann, bob):
        assert seat.par + seat.luck - seat.mistakes == pytest.approx(seat.curve[-1].expected)
