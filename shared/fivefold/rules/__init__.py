"""The rule sets, by id.

>>> RULES["general"].options([3, 3, 5, 1, 3], card={"pair": 12})["three_of_a_kind"]
9
"""

from collections.abc import Mapping
from types import MappingProxyType

from fivefold.rules._general import General
from fivefold.rules._ruleset import UPPER_BOXES, Card, Dice, RuleSet
from fivefold.rules._yahtzee import Yahtzee
from fivefold.rules._yahtzee_official import YahtzeeOfficial

__all__ = ["RULES", "UPPER_BOXES", "Card", "Dice", "RuleSet"]

RULES: Mapping[str, RuleSet] = MappingProxyType(
    {rules.id: rules for rules in (General(), Yahtzee(), YahtzeeOfficial())}
)
