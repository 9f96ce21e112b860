"""Adds the values that are allowed to msgspec's message about one that is not."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import inspect

_LONGEST = 200
_STEP = re.compile(r"\.(\w+)|\[[^\]]*\]")

_described = cache(inspect.type_info)


def with_choices(error: object, expected: Any) -> str:
    """Returns the message of an error in reading the type `expected`. A long one is cut."""
    message, choices = str(error), ""
    if message.startswith(("Invalid enum value ", "Invalid value ")):
        _, has_path, path = message.rpartition(" - at `$")
        steps = _STEP.findall(path) if has_path else []
        choices = ", ".join(dict.fromkeys(map(str, _choices(_described(expected), steps))))
    return message[:_LONGEST] + (f"; the choices are {choices}" if choices else "")


def _choices(kind: inspect.Type, steps: list[str]) -> Iterator[object]:
    """A step is the name of a field, or is empty for an item of a list or a map."""
    match kind, steps:
        case inspect.LiteralType(values=values), []:
            yield from values
        case inspect.Metadata(type=inner), _:
            yield from _choices(inner, steps)
        case inspect.UnionType(types=members), _:
            for member in members:
                yield from _choices(member, steps)
        case inspect.CollectionType(item_type=item) | inspect.DictType(value_type=item), [_, *rest]:
            yield from _choices(item, rest)
        case inspect.StructType(tag_field=tag_field, tag=tag, fields=fields), [name, *rest]:
            if name == tag_field:
                yield tag
            for field in fields:
                if field.encode_name == name:
                    yield from _choices(field.type, rest)
