"""A cache with a bound on its bytes."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K", str, bytes)
V = TypeVar("V")

_ENTRY_BYTES = 200
"""About what Python takes for an entry, besides the bytes of its key and value."""


class Recent(Generic[K, V]):
    """Keeps the values that were used last."""

    def __init__(self, most_bytes: int, size_of: Callable[[V], int]) -> None:
        self._most_bytes = most_bytes
        self._size_of = size_of
        self._values: OrderedDict[K, V] = OrderedDict()
        self._bytes = 0

    def get(self, key: K) -> V | None:
        if (value := self._values.get(key)) is not None:
            self._values.move_to_end(key)
        return value

    def put(self, key: K, value: V) -> None:
        if key in self._values:
            self._delete(key)
        self._values[key] = value
        self._bytes += self._weigh(key, value)
        while self._bytes > self._most_bytes:
            self._delete(next(iter(self._values)))

    def clear(self) -> None:
        self._values.clear()
        self._bytes = 0

    def _delete(self, key: K) -> None:
        self._bytes -= self._weigh(key, self._values.pop(key))

    def _weigh(self, key: K, value: V) -> int:
        return len(key) + self._size_of(value) + _ENTRY_BYTES
