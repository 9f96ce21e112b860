from itertools import product
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from fivefold.api.coach import Move
from fivefold.features.games.state import empty_seat
from fivefold.rules import RULES, UPPER_BOXES
from fivefold.solver.holds import ROLLS
from tests.solver.brute_force import BruteForce, kept_from, throws_of
from tests.support.tables import solver_for


def seat_with(rules, open_boxes, upper_total=0, five=0):
    card = {box: 0 for box in RULES[rules].boxes if box not in open_boxes}
    if five:
        card[RULES[rules].five_box] = five
    return replace(empty_seat("ann"), card=card, upper_total=upper_total, total=upper_total + five)


@pytest.mark.parametrize(
    ("rules", "par"),
    [
        ("general", 195.4349),
        ("yahtzee", 253.9161),
        ("yahtzee_official", 254.5877),
        ("yatzy", 248.4400),
        ("yacht", 166.9551),
    ],
)
def test_an_empty_card_is_worth_the_known_optimum(rules, par):
    assert round(solver_for(rules).par, 4) == par


@pytest.mark.parametrize("rules", RULES)
def test_chance_alone_is_worth_five_dice_of_fourteen_thirds(rules):
    assert solver_for(rules).expected(seat_with(rules, ["chance"])) == pytest.approx(70 / 3)


@pytest.mark.parametrize(
    ("rules", "open_boxes", "upper_total", "five"),
    [
        ("general", ["pair", "general"], 40, 0),
        ("general", ["sixes", "small_straight", "large_straight"], 70, 80),
        ("general", ["full_house", "four_of_a_kind"], 12, 0),
        ("yatzy", ["two_pairs", "threes"], 54, 50),
        ("yahtzee", ["fours", "yahtzee"], 51, 0),
        ("yahtzee", ["twos", "full_house", "large_straight"], 57, 50),
        ("yahtzee", ["ones", "sixes"], 70, 50),
        ("yahtzee_official", ["fours", "yahtzee", "small_straight"], 51, 0),
        ("yahtzee_official", ["twos", "full_house", "large_straight"], 57, 50),
        ("yahtzee_official", ["threes", "fives"], 39, 50),
        ("yahtzee_official", ["sixes", "three_of_a_kind"], 62, 0),
    ],
)
def test_late_positions_match_a_brute_force_search(rules, open_boxes, upper_total, five):
    solver, search = solver_for(rules), BruteForce(RULES[rules])
    seat = seat_with(rules, open_boxes, upper_total, five)
    start = frozenset(seat.card.items()), upper_total
    assert solver.expected(seat) == pytest.approx(seat.total + search.hold(*start, (), 0), abs=1e-9)

    for dice, throws in product(ROLLS, (1, 2, 3)):
        wanted = search.boxes(*start, dice)
        if throws < 3:
            wanted |= {kept: search.hold(*start, kept, throws) for kept in kept_from(dice)}
        shuffled = (*dice[2:], *dice[:2])
        moves = solver.hint(seat, shuffled, throws).moves
        found = {
            move.box or tuple(sorted(shuffled[place] for place in move.hold)): move.expected
            - seat.total
            for move in moves
        }
        assert len(found) == len(moves)
        assert found == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("rules", RULES)
def test_the_rules_read_no_more_of_a_card_than_the_solver_keeps(rules):
    """Real cards with real points, against what the solver makes of them."""
    solver, random, rules = solver_for(rules), Random(1), RULES[rules]
    for _ in range(60):
        card = {}
        for box in random.sample(rules.boxes, random.randrange(len(rules.boxes))):
            card[box] = random.choice(sorted({rules.points(dice)[box] for dice in ROLLS}))
        upper = sum(card.get(box, 0) for box in UPPER_BOXES)
        seat = replace(empty_seat("ann"), card=card, upper_total=upper)

        def worth(dice, box, points, card=card, upper=upper):
            gain = points + rules.earned_upper_bonus(upper, box, points)
            gain += rules.earned_extra_bonus(dice, card, points)
            after = replace(empty_seat("ann"), card=card | {box: points}, total=gain)
            after.upper_total = upper + points * (box in UPPER_BOXES)
            return solver.expected(after)

        wanted = [
            max(worth(dice, *option) for option in rules.options(dice, card).items())
            for dice in ROLLS
        ]
        assert list(solver.turn(seat).rolls(3)) == pytest.approx(wanted)


def test_a_hint_before_the_first_throw_is_to_throw_everything():
    solver = solver_for("general")
    hint = solver.hint(empty_seat("ann"), (), 0)
    assert (hint.expected, hint.moves) == (solver.par, [Move(hold=(), expected=solver.par)])


def test_a_hint_lists_the_best_move_first():
    hint = solver_for("yahtzee_official").hint(empty_seat("ann"), (6, 1, 6, 6, 6), 1)
    worths = [move.expected for move in hint.moves]
    assert hint.moves[0] == Move(hold=(0, 2, 3, 4), expected=hint.expected)
    assert worths == sorted(worths, reverse=True)


def test_a_box_is_preferred_to_a_hold_that_is_no_better():
    seat = seat_with("yahtzee", ["small_straight"])
    best, second = solver_for("yahtzee").hint(seat, (1, 2, 3, 4, 6), 1).moves[:2]
    assert (best.box, second.hold) == ("small_straight", (0, 1, 2, 3))
    assert best.expected == second.expected


def test_a_forced_joker_is_the_only_box_offered():
    seat = seat_with("yahtzee_official", ["fours", "large_straight"], five=50)
    hint = solver_for("yahtzee_official").hint(seat, (4, 4, 4, 4, 4), 3)
    assert [move.box for move in hint.moves] == ["fours"]


@pytest.mark.parametrize("rules", RULES)
def test_par_is_the_mean_of_the_hints_after_every_first_throw(rules):
    solver, seat = solver_for(rules), empty_seat("ann")
    rolls, chances = zip(*throws_of(5), strict=True)
    mean = fmean([solver.hint(seat, dice, 1).expected for dice in rolls], chances)
    assert mean == pytest.approx(solver.par)
