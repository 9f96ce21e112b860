"""Seeded damage to rule sets' files. A reader may refuse one, but only with a reason."""

import tomllib
from collections import Counter
from importlib.resources import files
from random import Random

from fivefold.rules import RULES, RulesError, from_table, from_toml
from tests.support.damage import with_another_value, with_other_bytes
from tests.support.house_rules import CLUB, QUICK

SHIPPED = sorted(files("fivefold.rules").joinpath("shipped").iterdir(), key=str)
TEXTS = [CLUB, QUICK, *(file.read_text() for file in SHIPPED)]


def damaged(chance):
    text = chance.choice(TEXTS)
    if chance.random() < 0.3:
        return from_toml(with_other_bytes(text.encode(), chance).decode(errors="replace"), RULES)
    return from_table(with_another_value(tomllib.loads(text), chance), RULES)


def test_a_damaged_rule_set_is_refused_or_can_be_played_to_a_full_card(long):
    verdicts = Counter()
    for seed in range(10_000 if long else 60):
        chance = Random(seed)
        try:
            rules = damaged(chance)
        except RulesError:
            verdicts["refused"] += 1
            continue
        card = {}
        for _ in rules.boxes:
            options = rules.options(chance.choices(range(1, 7), k=5), card)
            box = chance.choice(sorted(options))
            card[box] = options[box]
        assert card.keys() == set(rules.boxes), seed
        assert all(type(points) is int and points >= 0 for points in card.values()), seed
        assert sum(card.values()) <= 9999, seed
        verdicts["played"] += 1
    assert verdicts.keys() == {"refused", "played"}
