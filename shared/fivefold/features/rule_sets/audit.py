"""Checks that each stored rule set is one that `fivefold rules add` would take."""

import msgspec

from fivefold.features.findings import Faults
from fivefold.features.games.check import Finding
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RULES, RulesError, from_table
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store


async def check_rule_sets(store: Store) -> Faults:
    faults = Faults()
    for rules, content in (await catalogue.read_stored(store)).items():
        if found := _fault_in(rules, content):
            faults.add([Finding(None, None, "rules", f"a sound description of {rules}", found)])
    return faults


def _fault_in(rules: str, content: bytes) -> str | None:
    try:
        if description := catalogue.decode(rules, content).stored.description:
            from_table(msgspec.to_builtins(description), {})
            if description.id != rules or rules in RULES:
                return f"one that is stored in the place of another set, as {description.id}"
    except Damaged:
        return "unreadable data"
    except RulesError as error:
        return f"a mistake ({error})"
    return None
