"""Counts by key that can always tell which key has the most."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Tally(Generic[Key]):
    """Counts by key, and finds the largest without reading every key as `Counter` would."""

    def __init__(self) -> None:
        self.total = 0
        self._counts: dict[Key, int] = {}
        self._keys: dict[int, OrderedDict[Key, None]] = {}

    def __getitem__(self, key: Key) -> int:
        return self._counts.get(key, 0)

    def add(self, key: Key, amount: int) -> None:
        self.total += amount
        if before := self._counts.pop(key, 0):
            del self._keys[before][key]
            if not self._keys[before]:
                del self._keys[before]
        if after := before + amount:
            self._counts[key] = after
            self._keys.setdefault(after, OrderedDict())[key] = None

    def largest(self) -> Key:
        """Returns the key with the highest count. Of equals, it is the first to have reached it."""
        return next(iter(self._keys[max(self._keys)]))
