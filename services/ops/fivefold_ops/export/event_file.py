"""Reads public events from a file: JSON Lines, or what the API or a JSON formatter gives."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, get_args

import msgspec

from fivefold import ids
from fivefold.api import events as api
from fivefold.api.choices import with_choices
from fivefold.rules import Description, RulesError, RuleSet, from_table
from fivefold_ops.io.text_file import MAX_LINE, Unreadable, lines_of

_SPREAD_OUT = re.compile(r'[\[{](\s*"items"\s*:\s*\[)?')
_TOKENS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')

_decode = msgspec.json.Decoder(api.Event).decode
_encode = msgspec.json.Encoder().encode
_TYPES = {kind.__struct_config__.tag for kind in get_args(api.Event)}


class Broken(NamedTuple):
    """What was found where an event should be."""

    found: str


class Unknown(NamedTuple):
    """An event of a type that a later version may have added."""

    game: str


class Described(msgspec.Struct, tag_field="type", tag="RuleSet"):
    """The line that comes before the first game under a set that older versions lack."""

    description: Description


Found = api.Event | RuleSet | Broken | Unknown


def read_events(file: IO[bytes]) -> Iterator[tuple[int, Found]]:
    """Yields each event with its line's number. Events in a list get the list's first line."""
    try:
        for line, text in _values(lines_of(file)):
            if event := _as_exported(text):
                yield line, event
                continue
            try:
                value = json.loads(text, object_pairs_hook=_no_repeats, parse_float=_number)
            except json.JSONDecodeError as error:
                yield line + error.lineno - 1, Broken(_not_json(error))
                continue
            except (ValueError, RecursionError) as error:
                yield line, Broken(f"JSON that cannot be read ({str(error)[:100]})")
                continue
            if isinstance(value, dict) and "items" in value and "type" not in value:
                value = value["items"]
            for fields in value if isinstance(value, list) else [value]:
                yield line, _event_of(fields)
    except Unreadable as error:
        yield error.line, Broken(str(error))


def _values(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A value is one line, unless a formatter has spread it out."""
    for first, text in lines:
        if not (text := text.strip()):
            continue
        parts, size = [text], 0
        depth = _depth(text) if _SPREAD_OUT.fullmatch(text) else 0
        while depth > 0 and (following := next(lines, None)):
            parts.append(following[1])
            depth, size = depth + _depth(following[1]), size + len(following[1]) + 1
            if size > MAX_LINE:
                raise Unreadable(f"one value of over {MAX_LINE:,} characters", first)
        yield first, "\n".join(parts)


def _depth(text: str) -> int:
    tokens = _TOKENS.findall(text)
    return sum(map(tokens.count, "[{")) - sum(map(tokens.count, "]}"))


def _as_exported(text: str) -> api.Event | None:
    """Decodes a line quickly if it is just as Fivefold writes it."""
    try:
        event: api.Event = _decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None
    return event if _encode(event).decode() == text else None


def _event_of(fields: object) -> Found:
    match fields:
        case {"type": "RuleSet", "description": table}:
            try:
                return from_table(table, {})
            except RulesError as error:
                return Broken(f"a rule set with a mistake ({error})")
        case {"type": str(kind), "game": str(game)} if kind not in _TYPES and ids.is_game_id(game):
            return Unknown(game)
    try:
        event: api.Event = msgspec.convert(fields, api.Event)
        known = msgspec.json.decode(_encode(event))
    except (msgspec.ValidationError, UnicodeError) as error:
        return Broken(f"something else ({with_choices(error, api.Event)})")
    if known != fields:
        # The digest covers every field, so one more is a change like any other.
        assert isinstance(fields, dict)
        name = next(name for name in fields if name not in known or known[name] != fields[name])
        return Broken(f"an event with something added, at {name[:50]!r}")
    return event


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is there twice")
    return fields


def _number(text: str) -> int | float:
    """In canonical JSON, 3.0 is 3."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _not_json(error: json.JSONDecodeError) -> str:
    is_cut = error.doc[0] in "[{" and _depth(error.doc) > 0
    return "JSON that is cut off" if is_cut else f"no JSON at column {error.colno} ({error.msg})"
