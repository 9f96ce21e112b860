"""Whether the store is short of memory, for the jobs that move things to the archive."""

import asyncio
import time

from fivefold.store.opening import Store
from fivefold.store.server import ARCHIVE_AT_ONCE, usages

_LOOK_SECONDS = 0.5


class Memory:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._limit: int | None = None
        self._looked_at = 0.0
        self._looking = asyncio.Lock()

    async def limit_if_short(self) -> int | None:
        """Returns the `maxmemory` of a primary that is short of it, or None if all have room."""
        async with self._looking:
            if time.monotonic() - self._looked_at > _LOOK_SECONDS:
                self._looked_at, found = time.monotonic(), await usages(self._store.connection)
                short = (one.max_memory for one in found if one.uses_over(ARCHIVE_AT_ONCE))
                self._limit = min(short, default=None)
        return self._limit
