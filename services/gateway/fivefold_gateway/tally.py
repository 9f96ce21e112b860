"""Counts by key that can always tell which key has the most."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Tally(Generic[Key]):
    """`Counter.most_common` reads every key, which a flood would make us do for each request."""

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
        """Among equals, it is the key that has had that count longest."""
        return next(iter(self._keys[max(self._keys)]))
