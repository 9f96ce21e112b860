"""Each write costs an fsync, during which no move commits. So a busy site writes seldom."""

import asyncio
import math
import time

_CALM_ENTRIES_PER_SECOND = 4
_SECONDS_PER_ENTRY = 0.03


class Rests:
    """For one log: the faster it grows, the longer the rest after a write."""

    def __init__(self, shortest: float, longest: float, phase: float = 0) -> None:
        self._shortest, self._longest, self._phase = shortest, longest, phase
        self._written_at = self._pace = 0.0

    async def after(self, entries: int) -> None:
        now = time.monotonic()
        self._pace = self._pace * math.exp(self._written_at - now) + entries
        self._written_at = now
        rest = self._pace * _SECONDS_PER_ENTRY if self._pace > _CALM_ENTRIES_PER_SECOND else 0
        if rest >= self._longest:
            # Those of one phase wake together, and share an fsync.
            rest = self._longest - (now + self._phase) % self._longest
        if rest := max(rest, self._shortest):
            await asyncio.sleep(rest)
