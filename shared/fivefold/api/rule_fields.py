"""Fields that list the rules. They are apart from `fields`, which the engine imports."""

from collections.abc import Iterable
from typing import Annotated

from fivefold.api.fields import doc
from fivefold.rules import RULES


def _listed(values: Iterable[str]) -> str:
    return ", ".join(f"`{value}`" for value in values)


BOXES = dict.fromkeys(box for rules in RULES.values() for box in rules.boxes)
RULE_SET = f"A rule set: {_listed(RULES)}."
Box = Annotated[str, doc(f"One of the rule set's boxes: {_listed(BOXES)}.")]
RulesId = Annotated[str, doc(RULE_SET)]
