"""Turns what an author wrote into a description, or says what is wrong with it."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from fivefold.rules._description import Box, Description, ExtraBonus, Names, UpperBonus
from fivefold.rules._ruleset import RuleSet

MAX_BOXES = 16
MAX_THROWS = 5
# A board's row has four digits for the total.
MAX_TOTAL = 9999
# The solver's table has a column for each upper total up to the target.
MAX_TARGET = 150
MAX_NAME = 48

_KEYS = (*Description.__struct_fields__, "based_on", "without")
_CONDITIONS = ("face", "alike", "run", "faces")
_ID = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")

Known = Mapping[str, RuleSet]


class RulesError(ValueError):
    """A mistake in a rule set's description. The message names the key, and what would be right."""


def as_id(text: str) -> str:
    """`Full House` and `full-house` both mean `full_house`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def from_toml(text: str, known: Known) -> RuleSet:
    """Reads a rule set's file. `known` has the sets that it may be based on."""
    try:
        # Text that is pasted from a web page may have no-break spaces.
        table = tomllib.loads(text.replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        raise RulesError(f'It is not TOML: {error}. A line reads like: id = "club"') from None
    return from_table(table, known)


def from_table(table: object, known: Known) -> RuleSet:
    """Reads the keys of a rule set's file, once they are decoded."""
    rules = RuleSet(describe(table, known))
    _check_reach(rules)
    return rules


def describe(table: object, known: Known) -> Description:
    """Checks each key, and fills in what the base has. It scores no dice, so it is quick."""
    given = _table("", table, _KEYS)
    for key, example in (("id", '"club"'), ("name", '"Club Yatzy"')):
        if key not in given:
            raise RulesError(f"`{key}` is missing. Put a line like {key} = {example} at the top.")
    base = Description(id="", boxes={})
    if "based_on" in given:
        base = known[_one_of("based_on", given["based_on"], known)].description
    description = Description(
        id=_id("id", given["id"]),
        name=_names("name", given["name"]),
        throws=_number("throws", given.get("throws", base.throws), 1, MAX_THROWS),
        upper_bonus=_upper_bonus(given.get("upper_bonus"), base.upper_bonus),
        extra_bonus=_extra_bonus(given.get("extra_bonus"), base.extra_bonus),
        joker=_flag("joker", given.get("joker", base.joker)),
        boxes=_boxes(given, base, known),
    )
    fives = sum(box.alike == (5,) for box in description.boxes.values())
    for key in ("joker", "extra_bonus"):
        if getattr(description, key) and fives != 1:
            raise RulesError(
                f"`{key}` needs exactly one box with alike = [5], and the card has {fives}."
                f" Change the boxes, or write {key} = false."
            )
    return description


def _boxes(given: dict[str, Any], base: Description, known: Known) -> dict[str, Box]:
    without = given.get("without", [])
    if without and not base.boxes:
        raise RulesError("`without` leaves out boxes of another set. Name that set in `based_on`.")
    if not isinstance(without, list):
        raise _wrong("without", without, 'a list of boxes, such as ["chance"]')
    dropped = {_one_of("without", box, base.boxes) for box in without}
    boxes = {key: box for key, box in base.boxes.items() if key not in dropped}
    for key, table in _table("boxes", given.get("boxes", {})).items():
        path = f"boxes.{key}"
        boxes[key] = _box(path, table, boxes.get(_id(path, key)) or Box(_usual_name(key, known)))
    if not 1 <= len(boxes) <= MAX_BOXES:
        remedy = "Leave some out." if boxes else "Add one, like [boxes.chance], or `based_on`."
        raise RulesError(
            f"`boxes`: a card has 1 to {MAX_BOXES}, and this has {len(boxes)}. {remedy}"
        )
    return boxes


def _usual_name(key: str, known: Known) -> Names:
    names = (one.description.boxes[key].name for one in known.values() if key in one.boxes)
    return next(names, {"en": key.replace("_", " ").capitalize()})


def _box(path: str, table: object, base: Box) -> Box:
    """The keys that are given replace those of `base`, and a condition replaces its condition."""
    given = _table(path, table, Box.__struct_fields__)
    conditions = {key: _condition(path, key, given[key]) for key in _CONDITIONS if key in given}
    if len(conditions) > 1:
        both = " and ".join(f"`{key}`" for key in conditions)
        raise RulesError(f"`{path}` has {both}, but a box has at most one condition. Keep one.")
    box = replace(
        replace(base, **dict.fromkeys(_CONDITIONS) | conditions) if conditions else base,
        name=_names(f"{path}.name", given["name"]) if "name" in given else base.name,
        five_alike=_flag(f"{path}.five_alike", given.get("five_alike", base.five_alike)),
        points=_points(f"{path}.points", given.get("points", base.points)),
        plus=_number(f"{path}.plus", given.get("plus", base.plus), 0, MAX_TOTAL),
    )
    if box.face and box.five_alike:
        raise RulesError(f"`{path}.five_alike` is not for a box with `face`. Make it false.")
    if box.points == 0 and not box.plus:
        raise _wrong(f"{path}.points", 0, "at least 1, or no dice can score there")
    return box


def _condition(box: str, key: str, value: object) -> int | tuple[int, ...]:
    path = f"{box}.{key}"
    if key == "face":
        return _number(path, value, 1, 6)
    if key == "run":
        return _number(path, value, 2, 5)
    if not isinstance(value, list | tuple) or not value:
        raise _wrong(path, value, "a list of numbers, such as [3, 2]")
    numbers = sorted(_number(path, one, 1, 6 if key == "faces" else 5) for one in value)
    needed = len(numbers) if key == "faces" else sum(numbers)
    if key == "faces" and len(set(numbers)) < needed:
        raise _wrong(path, value, "different faces; for equal dice, use `alike`")
    if needed > 5:
        raise RulesError(
            f"`{path}` needs {needed} dice, so no throw can fill it. Ask for 5 at most."
        )
    return tuple(numbers if key == "faces" else reversed(numbers))


def _points(path: str, value: object) -> int | str:
    if isinstance(value, str) and as_id(value) in ("matched", "all"):
        return as_id(value)
    value = _unquoted(value)
    if type(value) is not int or not 0 <= value <= MAX_TOTAL:
        raise _wrong(path, value, f'"matched", "all" or a whole number up to {MAX_TOTAL}')
    return value


def _upper_bonus(value: object, base: UpperBonus | None) -> UpperBonus | None:
    given = _bonus("upper_bonus", value, base, UpperBonus, "{ target = 63, points = 50 }")
    if given is None:
        return None
    return UpperBonus(
        target=_number("upper_bonus.target", given.get("target"), 1, MAX_TARGET),
        points=_number("upper_bonus.points", given.get("points"), 1, MAX_TOTAL),
    )


def _extra_bonus(value: object, base: ExtraBonus | None) -> ExtraBonus | None:
    given = _bonus("extra_bonus", value, base, ExtraBonus, "{ points = 100 }")
    if given is None:
        return None
    return ExtraBonus(
        points=_number("extra_bonus.points", given.get("points"), 1, MAX_TOTAL),
        even_for_zero=_flag("extra_bonus.even_for_zero", given.get("even_for_zero", False)),
    )


def _bonus(
    path: str, value: object, base: msgspec.Struct | None, kind: type[msgspec.Struct], example: str
) -> dict[str, Any] | None:
    """A bonus's keys, laid over those of the base. Returns None if there is to be no bonus."""
    inherited = msgspec.structs.asdict(base) if base else None
    if value is None or value is False:
        return inherited if value is None else None
    if not isinstance(value, dict):
        raise _wrong(path, value, f"a table such as {example}, or false")
    return (inherited or {}) | _table(path, value, kind.__struct_fields__)


def _check_reach(rules: RuleSet) -> None:
    upper = sum(rules.best[box] for box in rules.upper_boxes)
    if upper < rules.upper_target:
        raise RulesError(
            f"`upper_bonus.target` is {rules.upper_target}, but the boxes with `face` give {upper}"
            " at most. Lower it, or write upper_bonus = false."
        )
    parts = {f"boxes.{box}": points for box, points in rules.best.items()}
    parts["upper_bonus.points"] = rules.upper_bonus
    parts["extra_bonus.points"] = rules.extra_bonus * (len(rules.boxes) - 1)
    if sum(parts.values()) > MAX_TOTAL:
        largest = max(parts, key=parts.__getitem__)
        raise RulesError(
            f"`{largest}` gives up to {parts[largest]} points, and a card {sum(parts.values())}."
            f" A board holds totals up to {MAX_TOTAL}, so lower the points."
        )


def _table(path: str, value: object, keys: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong(path or "the description", value, "a table of keys")
    table: dict[str, Any] = {}
    for typed, item in value.items():
        key, place = as_id(typed), f"{path}.{typed}".removeprefix(".")
        if keys and key not in keys:
            misplaced = " A key of the whole set goes above the first table." * (key in _KEYS)
            raise RulesError(
                f"`{_escaped(place)}` is an unknown key. {_choices(key, keys)}{misplaced}"
            )
        if key in table:
            raise RulesError(f"`{_escaped(place)}` is there twice, spelt in two ways. Keep one.")
        table[key] = item
    return table


def _one_of(path: str, value: object, known: Collection[str]) -> str:
    key = as_id(value) if isinstance(value, str) else ""
    if key not in known:
        raise RulesError(
            f"`{path}` names {_shown(value)}, which is unknown. {_choices(key, known)}"
        )
    return key


def _choices(typed: str, known: Collection[str]) -> str:
    guess = "".join(f"Did you mean `{one}`? " for one in difflib.get_close_matches(typed, known, 1))
    return f"{guess}Use one of: {', '.join(known)}."


def _id(path: str, value: object) -> str:
    key = as_id(value) if isinstance(value, str) else ""
    if not _ID.fullmatch(key) or len(key) > 32:
        raise _wrong(path, value, "an id: up to 32 of a to z, 0 to 9 and _, starting with a letter")
    # Every object in a JavaScript client has this key already.
    if key == "constructor":
        raise _wrong(path, value, "another word, since this one is reserved")
    return key


def _names(path: str, value: object) -> Names:
    if not isinstance(value, dict) or not value:
        return {"en": _name(path, value)}
    names = {}
    for typed, text in value.items():
        language = as_id(typed).replace("_", "-")
        if not _LANGUAGE.fullmatch(language):
            raise _wrong(path, typed, "keyed by a language's code, such as en or bg")
        names[language] = _name(f"{path}.{language}", text)
    return names


def _name(path: str, value: object) -> str:
    name = " ".join(unicodedata.normalize("NFC", value).split()) if isinstance(value, str) else ""
    if not 1 <= len(name) <= MAX_NAME or any(unicodedata.category(c) == "Cc" for c in name):
        raise _wrong(path, value, f"a text of 1 to {MAX_NAME} characters, with no control code")
    return name


def _number(path: str, value: object, low: int, high: int) -> int:
    value = _unquoted(value)
    if type(value) is not int or not low <= value <= high:
        raise _wrong(path, value, f"a whole number from {low} to {high}")
    return value


def _unquoted(value: object) -> object:
    return int(value) if isinstance(value, str) and re.fullmatch(r" *\d{1,9} *", value) else value


def _flag(path: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _wrong(path, value, "true or false")
    return value


def _wrong(path: str, value: object, right: str) -> RulesError:
    found = "is missing" if value is None else f"has {_shown(value)}"
    return RulesError(f"`{_escaped(path)}` {found}. It must be {right}.")


def _shown(value: object) -> str:
    return msgspec.json.encode(value).decode()[:80]


def _escaped(text: str) -> str:
    return _shown(text).strip('"')
