import pickle
from random import Random

import pytest

from fivefold.features.games.commands import Forfeit
from fivefold.rules import from_table, from_toml
from fivefold.solver.fair_play import FairPlay
from fivefold.solver.review import analyse
from fivefold.solver.solve import Solver, build_table
from fivefold_bot.levels import casual, perfect, strong
from tests.solver.games import SeededGame, best_of
from tests.support.house_rules import QUICK
from tests.support.tables import solver_for

RULES = "yahtzee_official"


@pytest.fixture
def solver():
    return solver_for(RULES)


def figures_of(games):
    fair_play = FairPlay()
    for game in games:
        fair_play.add(solver_for(RULES), game.id, game.history)
    return fair_play.figures()


def played(count, strategy, **how):
    return [SeededGame(RULES, number).finish(strategy, **how) for number in range(count)]


def test_a_player_who_picks_the_better_of_two_throws_is_listed_for_luck(solver):
    (ann,) = figures_of(played(10, casual(solver.rules), entropy=best_of(2, solver)))
    assert ann.reasons == ["luck"]
    assert ann.luck_per_card > 50


def test_a_player_who_copies_the_solver_is_listed_for_accuracy(solver):
    (ann,) = figures_of(played(10, perfect(solver)))
    assert (ann.reasons, ann.games, ann.cards) == (["accuracy"], 10, 10)
    assert (ann.mistakes_per_card, ann.best_moves) == (0, ann.decisions)


def test_games_added_in_other_processes_count_the_same(solver):
    games, whole = played(3, casual(solver.rules), entropy=best_of(2, solver)), FairPlay()
    for game in games:
        part = FairPlay()
        part.add(solver, game.id, game.history)
        whole.merge(pickle.loads(pickle.dumps(part)))
    [merged], [added] = whole.figures(), figures_of(games)
    for figure in ("games", "cards", "luck_per_card", "odds_exponent", "best_moves"):
        assert getattr(merged, figure) == pytest.approx(getattr(added, figure))


def test_a_few_flawless_games_are_believed(solver):
    assert figures_of(played(9, perfect(solver)))[0].reasons == []


def test_a_strong_player_is_not_listed(solver):
    games = played(30, strong(solver, Random(1)))
    seats = [analyse(solver, game.id, game.history).seats[0] for game in games]
    (ann,) = figures_of(games)
    assert ann.reasons == []
    assert ann.luck_per_card == pytest.approx(sum(seat.luck for seat in seats) / 30)
    assert ann.mistakes_per_card == pytest.approx(sum(seat.mistakes for seat in seats) / 30)


def test_honest_players_reach_odds_of_one_in_ten_at_most_one_time_in_ten(solver):
    strategy = casual(solver.rules)
    games = [SeededGame(RULES, n, (f"player {n}",)).finish(strategy) for n in range(200)]
    exponents = [one.odds_exponent for one in figures_of(games)]
    assert len(exponents) == 200
    assert 0 < sum(exponent >= 0.3 for exponent in exponents) <= 100
    assert sum(exponent >= 1 for exponent in exponents) <= 20


def test_giving_up_unlucky_games_does_not_look_like_luck(solver):
    strategy, games = strong(solver, Random(1)), []
    for number in range(400):
        seeded = SeededGame(RULES, number)
        while not seeded.game.ended:
            seat = seeded.game.seats[0]
            if not seeded.game.throws and solver.expected(seat) < solver.par - 5:
                seeded.send(Forfeit())
            else:
                seeded.move(strategy)
        games.append(seeded.game)
    kept = [game for game in games if not game.seats[0].forfeited]
    assert figures_of(kept)[0].reasons == ["luck"]
    assert figures_of(games)[0].reasons == []


def test_each_seat_of_a_duel_has_its_own_figures(solver):
    strategy, cheat = casual(solver.rules), best_of(8, solver)

    def entropy(seeded, hold):
        return cheat(seeded, hold) if seeded.game.turn == 1 else ""

    games = [
        SeededGame(RULES, number, ("ann", "bob")).finish(strategy, entropy=entropy)
        for number in range(3)
    ]
    found = [(one.player, one.reasons) for one in figures_of(games)]
    assert found == [("bob", ["luck"]), ("ann", [])]


def played_perfectly(rules, games):
    solver, fair_play = Solver(rules, build_table(rules)), FairPlay()
    for number in range(games):
        game = SeededGame(rules.id, number, scoring=rules.packed).finish(perfect(solver))
        fair_play.add(solver, game.id, game.history)
    return fair_play


def house_rule(**boxes):
    return from_table({"id": "odd", "name": "Odd", "throws": 5, "boxes": boxes}, {})


def test_flawless_play_of_a_small_house_rule_is_no_lead():
    [found] = played_perfectly(from_toml(QUICK, {}), 20).figures()
    assert (found.cards, found.mistakes_per_card, found.reasons) == (20, 0, [])


def test_a_game_with_a_jackpot_does_not_hide_a_players_luck_in_others(solver):
    fair_play = played_perfectly(house_rule(jackpot={"alike": [5], "points": 9000}), 1)
    for game in played(10, casual(solver.rules), entropy=best_of(2, solver)):
        fair_play.add(solver, game.id, game.history)
    assert [one.reasons for one in fair_play.figures()] == [["luck"]]


def test_losing_under_a_point_is_no_lead_where_a_card_gives_few_points():
    boxes = {f"box_{number}": {"alike": [4], "points": 1} for number in range(8)}
    [found] = played_perfectly(house_rule(**boxes), 10).figures()
    assert (found.cards, found.reasons) == (10, [])
