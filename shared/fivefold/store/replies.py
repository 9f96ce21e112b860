"""Turns Redis's replies into Python's types."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def fields_in(pairs: Sequence[T]) -> dict[T, T]:
    """Makes a map of a reply in which names and values alternate."""
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


def text(raw: bytes) -> str:
    """Decodes what may be damaged. Bad bytes become escapes, so that a report can show them."""
    return raw.decode(errors="backslashreplace")
