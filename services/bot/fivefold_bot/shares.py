"""Bounds a bot's requests, and shares them out among those who challenge it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

MAX_IN_FLIGHT = 32
MAX_PER_CHALLENGER = 4


class Shares:
    def __init__(self) -> None:
        self._all = asyncio.Semaphore(MAX_IN_FLIGHT)
        self._each: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def of(self, challenger: str) -> AsyncIterator[None]:
        """However many games one player opens, only a few of them queue ahead of anyone else's."""
        own = self._each.setdefault(challenger, asyncio.Semaphore(MAX_PER_CHALLENGER))
        async with own, self._all:
            yield
