"""Decodes events and messages, and skips the types that a later server has added."""

from typing import Any, Generic, TypeVar, get_args

import msgspec
from msgspec import Raw, Struct

T = TypeVar("T")


class _Typed(Struct):
    type: str


class RawItems(Struct):
    items: list[Raw]


class RawEvents(Struct):
    events: list[Raw] = []


class Known(Generic[T]):
    def __init__(self, union: Any) -> None:
        self._decoder: msgspec.json.Decoder[T] = msgspec.json.Decoder(union)
        self._types = {kind.__struct_config__.tag for kind in get_args(union) or [union]}

    def decode(self, data: str | Raw) -> T | None:
        try:
            return self._decoder.decode(data)
        except msgspec.ValidationError:
            if msgspec.json.decode(data, type=_Typed).type in self._types:
                raise
            return None
