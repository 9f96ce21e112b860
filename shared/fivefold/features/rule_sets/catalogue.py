"""The rule sets of one store: the shipped ones, and those that its operators have added.

Nothing is cached by id, so a change shows in every service at once. Replays need no catalogue,
since a game under an added set keeps that set's scoring in its first event.
"""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct

from fivefold.api.problems import Refusal, invalid
from fivefold.rules import RULES, Description, RuleSet, as_id
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in, text

# In the slot of the operators' record, so that a change and its entry are one step.
RULE_SETS = "fivefold:{a}:rules"


class Stored(Struct, frozen=True, omit_defaults=True):
    """A set as JSON. A shipped one has no description. This is a storage contract."""

    description: Description | None = None
    added_at: int = 0
    retired: bool = False


class Listed(NamedTuple):
    rules: RuleSet
    stored: Stored = Stored()

    @property
    def retired(self) -> bool:
        return self.stored.retired


async def read_all(store: Store) -> dict[str, Listed]:
    """The shipped sets, and then the others in the order in which they were added."""
    found = {rules: Listed(one) for rules, one in RULES.items()}
    for rules, content in (await read_stored(store)).items():
        # A damaged one must not hide the rest. `fivefold audit` reports it.
        with suppress(Damaged):
            found[rules] = decode(rules, content)
    return dict(sorted(found.items(), key=lambda item: item[1].stored.added_at))


async def read(store: Store, rules: str) -> Listed | None:
    if content := await store.connection.one(RULE_SETS, "HGET", RULE_SETS, rules):
        return decode(rules, content)
    return Listed(RULES[rules]) if rules in RULES else None


async def read_stored(store: Store) -> dict[str, bytes]:
    pairs = await store.connection.one(RULE_SETS, "HGETALL", RULE_SETS)
    return {text(rules): content for rules, content in fields_in(pairs).items()}


async def find(store: Store, typed: str) -> RuleSet | None:
    """Finds a set by its id as people type it. A shipped one costs no round trip."""
    if (rules := typed if typed in RULES else as_id(typed)) in RULES:
        return RULES[rules]
    listed = await read(store, rules)
    return listed.rules if listed else None


async def in_field(store: Store, typed: str) -> RuleSet:
    """Returns the set that a request's `rules` names. Raises `Refusal` if there is none."""
    if rules := await find(store, typed):
        return rules
    raise invalid("rules", f"must be one of: {', '.join(await read_all(store))}")


async def in_path(store: Store, typed: str) -> RuleSet:
    """Returns the set that an address names. Raises `Refusal` if there is none."""
    if rules := await find(store, typed):
        return rules
    known = ", ".join(await read_all(store))
    raise Refusal("not_found", f"There is no such rule set. Use one of: {known}.")


async def named(store: Store, typed: str) -> Listed:
    """As `in_path`, with whether the set is retired."""
    rules = await in_path(store, typed)
    return await read(store, rules.id) or Listed(rules)


async def check_offered(store: Store, rules: str) -> None:
    if (listed := await read(store, rules)) and listed.retired:
        raise Refusal("rules_retired", f"This site starts no more games of {rules}. Pick another.")


@lru_cache(maxsize=1024)
def decode(rules: str, content: bytes) -> Listed:
    try:
        stored = msgspec.json.decode(content, type=Stored)
        return Listed(RuleSet(stored.description) if stored.description else RULES[rules], stored)
    except (msgspec.DecodeError, UnicodeDecodeError, KeyError):
        raise Damaged(f"The rule set {rules} is unreadable. Restore a backup.") from None
