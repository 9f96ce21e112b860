"""Adds, retires and offers rule sets. Each change is stored in one step with its action."""

import msgspec
from msgspec.structs import replace

from fivefold.api.operators import ActionType
from fivefold.api.problems import invalid
from fivefold.features.boards import named, shipped
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.features.rule_sets import catalogue
from fivefold.features.rule_sets.catalogue import RULE_SETS, Listed, Stored
from fivefold.rules import RuleSet, as_id
from fivefold.store.opening import Store

# Boards of all kinds share one set of names.
_RESERVED = ("cards", "ratings", *(as_id(board.name) for board in shipped.BOARDS))


def check_id(rules: RuleSet, there: Listed | None, boards: tuple[str, ...] = ()) -> None:
    """Raises `Refusal` if the id belongs to another set, or to a board."""
    if there and (there.rules != rules or there.rules.description != rules.description):
        raise invalid(
            "id",
            f"is {rules.id}, which another description has. A rule set never changes, so give this"
            f" one a new id, such as {rules.id[:30]}_2",
        )
    if not there and rules.id in (*_RESERVED, *map(as_id, boards)):
        raise invalid("id", f"is {rules.id}, which is the name of a board. Choose another")


async def check(store: Store, rules: RuleSet) -> Listed | None:
    """Returns the set if the store has it already. Raises `Refusal` if it cannot be added."""
    there = await catalogue.read(store, rules.id)
    check_id(rules, there, tuple(await named.read_all(store)))
    return there


async def add(store: Store, act: Act, rules: RuleSet) -> bool:
    """Returns False, and records nothing, if the store has this very set."""
    while True:
        end = await record.end(store)
        if await check(store, rules):
            return False
        stored = Stored(rules.description, added_at=store.clock.now())
        if await _write(store, act, "add_rules", rules.id, stored, end):
            return True


async def set_retired(store: Store, act: Act, typed: str, retired: bool) -> bool:
    """Retires a set, or offers it again. Returns False if that changes nothing."""
    rules = (await catalogue.in_path(store, typed)).id
    while True:
        end, listed = await record.end(store), await catalogue.read_all(store)
        if listed[rules].retired == retired:
            return False
        if retired and sum(not one.retired for one in listed.values()) == 1:
            raise invalid("id", "is the last set on offer. Add or offer another first")
        kind: ActionType = "retire_rules" if retired else "offer_rules"
        if await _write(
            store, act, kind, rules, replace(listed[rules].stored, retired=retired), end
        ):
            return True


async def _write(
    store: Store, act: Act, kind: ActionType, rules: str, stored: Stored, end: int
) -> bool:
    """Returns False if another action has come since `end`."""
    field = record.Field(RULE_SETS, rules, msgspec.json.encode(stored))
    added = stored.description if kind == "add_rules" else None
    entry = record.action(store, act, kind, rules, rules=added)
    return await record.append(store, entry, end, field)
