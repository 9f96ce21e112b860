"""House rules, and adding them to a site without a process or a solver's table."""

from fivefold.features.moderation import rule_sets
from fivefold.features.moderation.actions import Act
from fivefold.rules import RULES, from_toml

CLUB = """
id = "club"
name = { en = "Club Yatzy", bg = "Клубно ятци" }
based_on = "yatzy"
without = ["chance"]
throws = 4
upper_bonus = { target = 60, points = 50 }

[boxes.three_in_a_row]
name = "Three in a row"
run = 3
points = 18
"""
QUICK = """
id = "quick"
name = "Quick <b>one</b>"
throws = 2
upper_bonus = { target = 6, points = 7 }

[boxes]
high = { face = 6 }
odds = { faces = [1, 3], plus = 5 }
any_dice = {}
"""
"""Its games are short, and its table is built at once."""

_ACT = Act("tester", "command")


def add(site, text):
    rules = from_toml(text, RULES)
    site.run(rule_sets.add(site.opened, _ACT, rules))
    return rules


def retire(site, rules, retired=True):
    site.run(rule_sets.set_retired(site.opened, _ACT, rules, retired))
