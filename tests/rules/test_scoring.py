"""Every roll in every box, against the table in docs/clients/rules.md written out a second way."""

import doctest
import re
from itertools import combinations_with_replacement

import pytest

import fivefold.rules
from fivefold.rules import RULES, UPPER_BOXES

ROLLS = ["".join(roll) for roll in combinations_with_replacement("123456", 5)]
GENERAL, CASUAL, OFFICIAL = RULES["general"], RULES["yahtzee"], RULES["yahtzee_official"]
LOWER = CASUAL.boxes[6:]


def dice(text):
    return [int(face) for face in text]


def expected(rules, roll):
    total = sum(dice(roll))
    runs = {n: [int(face) for face in re.findall(rf"(\d)\1{{{n - 1}}}", roll)] for n in range(2, 6)}
    two_and_three = re.fullmatch(r"(\d)\1(\d)\2\2|(\d)\3\3(\d)\4", roll) and not runs[5]
    faces = "".join(sorted(set(roll)))
    upper = {box: face * roll.count(str(face)) for face, box in enumerate(UPPER_BOXES, 1)}
    if rules in ("yatzy", "yacht"):
        pairs = sorted(set(runs[2]))
        both = upper | {
            "four_of_a_kind": 4 * max(runs[4], default=0),
            "full_house": total if two_and_three else 0,
            "small_straight": (15 if rules == "yatzy" else 30) if roll == "12345" else 0,
            "large_straight": (20 if rules == "yatzy" else 30) if roll == "23456" else 0,
            "chance": total,
            rules: 50 if runs[5] else 0,
        }
        only_yatzy = {
            "pair": 2 * max(pairs, default=0),
            "two_pairs": 2 * sum(pairs) if len(pairs) == 2 else 0,
            "three_of_a_kind": 3 * max(runs[3], default=0),
        }
        return both | only_yatzy if rules == "yatzy" else both
    if rules == "general":
        return upper | {
            "pair": 2 * max(runs[2], default=0),
            "three_of_a_kind": 3 * max(runs[3], default=0),
            "four_of_a_kind": 4 * max(runs[4], default=0),
            "full_house": total if two_and_three or runs[5] else 0,
            "small_straight": 15 if roll == "12345" else 0,
            "large_straight": 20 if roll == "23456" else 0,
            "chance": total,
            "general": total + 50 if runs[5] else 0,
        }
    return upper | {
        "three_of_a_kind": total if runs[3] else 0,
        "four_of_a_kind": total if runs[4] else 0,
        "full_house": 25 if two_and_three or (runs[5] and rules == "yahtzee") else 0,
        "small_straight": 30 if re.search("1234|2345|3456", faces) else 0,
        "large_straight": 40 if faces in ("12345", "23456") else 0,
        "chance": total,
        "yahtzee": 50 if runs[5] else 0,
    }


@pytest.mark.parametrize("rules", RULES)
def test_all_252_rolls_score_as_the_table_says_in_any_order(rules):
    assert len(ROLLS) == 252
    for roll in ROLLS:
        for order in (roll, roll[::-1], roll[2:] + roll[:2]):
            assert RULES[rules].options(dice(order), {}) == expected(rules, roll), order


@pytest.mark.parametrize("face", range(1, 7))
@pytest.mark.parametrize("yahtzee", [0, 50])
class TestFiveEqualOnceTheYahtzeeBoxIsFilled:
    def test_casual_dice_go_anywhere_and_are_never_a_straight(self, face, yahtzee):
        options = CASUAL.options([face] * 5, {"yahtzee": yahtzee, UPPER_BOXES[face - 1]: 0})
        assert len(options) == 11
        assert (options["full_house"], options["small_straight"]) == (25, 0)
        assert options["large_straight"] == 0

    def test_the_casual_100_needs_50_and_a_box_that_gives_points(self, face, yahtzee):
        assert CASUAL.earned_extra_bonus([face] * 5, {"yahtzee": yahtzee}, 25) == 2 * yahtzee
        assert CASUAL.earned_extra_bonus([face] * 5, {"yahtzee": yahtzee}, 0) == 0

    def test_official_dice_must_take_their_open_upper_box(self, face, yahtzee):
        options = OFFICIAL.options([face] * 5, {"yahtzee": yahtzee})
        assert options == {UPPER_BOXES[face - 1]: 5 * face}

    def test_official_dice_are_then_a_joker_in_the_lower_boxes(self, face, yahtzee):
        assert OFFICIAL.options([face] * 5, {"yahtzee": yahtzee, UPPER_BOXES[face - 1]: 0}) == {
            "three_of_a_kind": 5 * face,
            "four_of_a_kind": 5 * face,
            "full_house": 25,
            "small_straight": 30,
            "large_straight": 40,
            "chance": 5 * face,
        }

    def test_official_dice_last_cross_off_an_upper_box(self, face, yahtzee):
        card = dict.fromkeys([*LOWER, UPPER_BOXES[face - 1]], 0) | {"yahtzee": yahtzee}
        others = {box: 0 for box in UPPER_BOXES if box not in card}
        assert OFFICIAL.options([face] * 5, card) == others

    def test_the_official_100_needs_only_the_50(self, face, yahtzee):
        assert OFFICIAL.earned_extra_bonus([face] * 5, {"yahtzee": yahtzee}, 0) == 2 * yahtzee


def test_five_equal_are_no_joker_while_the_yahtzee_box_is_open():
    options = OFFICIAL.options(dice("44444"), {"fours": 12})
    assert len(options) == 12
    assert (options["full_house"], options["large_straight"], options["yahtzee"]) == (0, 0, 50)


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_no_other_dice_earn_the_100(rules):
    assert rules.earned_extra_bonus(dice("44443"), {"yahtzee": 50}, 19) == 0
    assert rules.earned_extra_bonus(dice("44444"), {}, 20) == 0


@pytest.mark.parametrize(
    ("before", "box", "points", "bonus"),
    [(60, "threes", 3, 35), (60, "twos", 2, 0), (63, "ones", 3, 0), (60, "chance", 20, 0)],
)
def test_the_upper_bonus_is_earned_once_at_63(before, box, points, bonus):
    assert CASUAL.earned_upper_bonus(before, box, points) == bonus
    assert OFFICIAL.earned_upper_bonus(before, box, points) == bonus
    assert GENERAL.earned_upper_bonus(before, box, points) == 0


@pytest.mark.parametrize("text", ["1234", "123456", "12347", "01234"])
def test_dice_that_cannot_be_are_refused(text):
    with pytest.raises(ValueError, match="five dice from 1 to 6"):
        GENERAL.points(dice(text))


def test_the_packages_example_holds():
    assert doctest.testmod(fivefold.rules) == (0, 1)
