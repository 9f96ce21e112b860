"""The shipped rule sets by id, and the means to read any other from its description.

>>> RULES["general"].options([3, 3, 5, 1, 3], card={"pair": 12})["three_of_a_kind"]
9
"""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from types import MappingProxyType

from fivefold.rules import _reading
from fivefold.rules._description import Box, Description
from fivefold.rules._reading import RulesError, as_id, from_table, from_toml
from fivefold.rules._ruleset import UPPER_BOXES, Card, Dice, RuleSet, unpack

__all__ = [
    "RELEASED",
    "RULES",
    "SHIPPED_BOXES",
    "UPPER_BOXES",
    "Box",
    "Card",
    "Description",
    "Dice",
    "RuleSet",
    "RulesError",
    "as_id",
    "from_table",
    "from_toml",
    "unpack",
]

RELEASED = ("general", "yahtzee", "yahtzee_official")
"""The sets that every version of Fivefold knows, so that an export need not describe them."""


def _shipped() -> dict[str, RuleSet]:
    shipped: dict[str, RuleSet] = {}
    for rules in (*RELEASED, "yatzy", "yacht"):
        text = files(__name__).joinpath("shipped", f"{rules}.toml").read_text("utf-8")
        shipped[rules] = RuleSet(_reading.describe(tomllib.loads(text), shipped))
    return shipped


RULES: Mapping[str, RuleSet] = MappingProxyType(_shipped())
SHIPPED_BOXES = frozenset(box for rules in RULES.values() for box in rules.boxes)
