"""Fields that name the rules. They are apart from `fields`, which the engine imports."""

from typing import Annotated

from fivefold.api.fields import doc
from fivefold.rules import RULES

_SHIPPED = ", ".join(f"`{rules}`" for rules in RULES)
RULE_SET = f"A rule set: {_SHIPPED}, or another that `GET /v1/rules` lists."
Box = Annotated[str, doc("One of the rule set's `boxes`, such as `ones` or `full_house`.")]
RulesId = Annotated[str, doc(RULE_SET)]
