"""What a rule set's file may say, and what each mistake is told."""

import re
from pathlib import Path

import pytest

from fivefold.api.rule_sets import public_rules
from fivefold.rules import RULES, RulesError, from_toml, unpack
from tests.support.house_rules import CLUB, QUICK

HEAD = 'id = "ours"\nname = "Ours"\n'


def read(text):
    return from_toml(HEAD + text, RULES)


def test_a_variant_states_only_its_differences():
    club, yatzy = from_toml(CLUB, RULES), RULES["yatzy"]
    assert club.boxes == (*(box for box in yatzy.boxes if box != "chance"), "three_in_a_row")
    assert (club.name, club.throws, club.upper_target, club.upper_bonus) == (
        "Club Yatzy",
        4,
        60,
        50,
    )
    assert club.points([6, 2, 3, 4, 6])["three_in_a_row"] == 18
    assert club.description.boxes["pair"] == yatzy.description.boxes["pair"]


def test_the_manuals_file_is_that_variant():
    page = (Path(__file__).parents[2] / "docs/operators/house-rules.md").read_text()
    assert from_toml(re.search("```toml(.*?)```", page, re.DOTALL)[1], RULES) == from_toml(
        CLUB, RULES
    )


def test_a_box_of_the_base_keeps_its_place_and_the_keys_that_are_not_given():
    ours = read('based_on = "yahtzee"\nboxes.full_house.points = 30\nboxes.chance.run = 3')
    assert ours.boxes == RULES["yahtzee"].boxes
    assert [ours.points(dice)["full_house"] for dice in ([2, 2, 3, 3, 3], [4] * 5)] == [30, 30]
    assert [ours.points(dice)["chance"] for dice in ([1, 2, 3, 6, 6], [4] * 5)] == [18, 0]


@pytest.mark.parametrize(
    ("box", "dice", "points"),
    [
        ("alike = [2]", "22555", 10),
        ("alike = [2, 2]", "22555", 14),
        ("alike = [2, 2]", "55556", 0),
        ("alike = [1, 2]", "33446", 14),
        ("alike = [2, 2], five_alike = true", "55555", 20),
        ("run = 3", "23456", 15),
        ("run = 3, points = 'all', plus = 1", "11236", 14),
        ("run = 4, points = 9, five_alike = true", "11111", 9),
        ("faces = [1, 3, 5]", "13355", 9),
        ("faces = [1, 3, 5], plus = 50", "13346", 0),
        ("face = 3, plus = 2", "13346", 8),
        ("", "13346", 17),
    ],
)
def test_a_box_scores_its_best_fit(box, dice, points):
    assert read(f"boxes.it = {{ {box} }}").points(list(map(int, dice))) == {"it": points}


def test_keys_and_words_are_read_as_people_type_them():
    typed = 'ID = " Ours "\nName = " Ours"\nBased-On = "Yatzy"\nwithout = ["Two Pairs"]\n'
    typed += '[Boxes."Full House"]\nPoints =\xa0"Matched"\nplus = "0"'
    clean = 'based_on = "yatzy"\nwithout = ["two_pairs"]\nboxes.full_house.points = "matched"'
    assert from_toml(typed, RULES).description == read(clean).description


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "`boxes`: a card has 1 to 16, and this has 0"),
        ("throws = ", "not TOML.*end of document"),
        ("trows = 4", "`trows` is an unknown key. Did you mean `throws`"),
        ("[boxes.a]\nthrows = 4", "`boxes.a.throws`.*goes above the first table"),
        ("based_on = 'yatzee'", '`based_on` names "yatzee".*general, yahtzee'),
        ("based_on = 'yacht'\nwithout = ['pair']", '`without` names "pair".*full_house'),
        ("based_on = 'yacht'\nwithout = 'chance'", "`without`.*a list of boxes"),
        ("without = ['pair']", "`without`.*`based_on`"),
        ("based_on = 'yatzy'\nboxes = { a = {}, b = {} }", "1 to 16, and this has 17"),
        ("based_on = 'yacht'\nthrows = 6", "`throws` has 6.*from 1 to 5"),
        ("based_on = 'yacht'\nthrows = true", "`throws` has true.*from 1 to 5"),
        ("boxes.a = { run = 3, face = 2 }", "`boxes.a` has `face` and `run`"),
        ("boxes.a.alike = [3, 3]", "`boxes.a.alike` needs 6 dice"),
        ("boxes.a.alike = 3", "`boxes.a.alike` has 3.*a list"),
        ("boxes.a.faces = [1, 2, 3, 4, 5, 6]", "`boxes.a.faces` needs 6 dice"),
        ("boxes.a.faces = [1, 1]", "`boxes.a.faces`.*use `alike`"),
        ("boxes.a.faces = [7]", "`boxes.a.faces` has 7.*from 1 to 6"),
        ("boxes.a.run = 6", "`boxes.a.run` has 6.*from 2 to 5"),
        ("boxes.a.points = 0", "`boxes.a.points` has 0.*at least 1"),
        ("boxes.a.points = 'sum'", '`boxes.a.points` has "sum".*"matched", "all"'),
        ("boxes.a.points = 2026-12-31", "`boxes.a.points` has"),
        ("boxes.a.name = ''", "`boxes.a.name`.*1 to 48 characters"),
        ("boxes.a.name.english = 'A'", "`boxes.a.name`.*en or bg"),
        ("boxes.'a:b' = {}", "`boxes.a:b`.*an id"),
        ("boxes = { a = {}, A = {} }", "`boxes.A` is there twice"),
        ("boxes = { a.points = 5000, b.points = 5001 }", "`boxes.b`.*10001.*up to 9999"),
        ("based_on = 'yahtzee'\nextra_bonus.points = 900", "`extra_bonus.points`.*up to 9999"),
        ("based_on = 'yacht'\nupper_bonus.target = 63", "`upper_bonus.points` is missing"),
        ("based_on = 'yatzy'\nupper_bonus.target = 106", "`upper_bonus.target`.*105 at most"),
        ("based_on = 'yahtzee'\nwithout = ['yahtzee']", "extra_bonus = false"),
        ("joker = true\nboxes.a = {}", r"`joker` needs exactly one box with alike = \[5\]"),
    ],
)
def test_a_mistake_is_told_with_its_key_and_what_would_be_right(text, told):
    with pytest.raises(RulesError, match=told):
        read(text)


def test_the_highest_total_that_a_board_holds_is_allowed():
    assert sum(read("boxes = { a.points = 5000, b.points = 4999 }").best.values()) == 9999


@pytest.mark.parametrize(
    "rules", [*RULES.values(), from_toml(CLUB, RULES), from_toml(QUICK, RULES)], ids=repr
)
def test_the_api_and_a_game_each_keep_all_of_a_set(rules):
    shown = public_rules(rules)
    assert shown.rule_set().description == rules.description
    assert unpack(rules.packed) == rules
    for box in shown.card:
        assert rules.points(box.example.dice)[box.id] == box.example.points > 0


@pytest.mark.parametrize("rules", RULES.values(), ids=repr)
def test_shipped_sets_are_named_in_both_languages(rules):
    shown = public_rules(rules)
    assert all(list(one.names) == ["en", "bg"] for one in (shown, *shown.card))


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000], ids=["long number", "deep list"])
def test_a_value_that_is_too_large_to_read_is_a_mistake_like_any_other(value):
    with pytest.raises(RulesError, match="not TOML"):
        read(f"throws = {value}")
