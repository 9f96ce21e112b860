"""Has the store checked as calls come, so that none relies on an old check and no timer runs."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_GOOD_SECONDS = 0.25
"""For how long calls rely on a check, and how long at most they wait for the next."""
_AHEAD_SECONDS = 0.2
"""A busy process checks again this soon, so that its calls never wait."""


class Checks:
    """Until the first check has ended, none is asked for."""

    def __init__(self) -> None:
        self.due_at = math.inf
        """From this time on, a call has to `ask`."""
        self.wanted = asyncio.Event()
        self._ended = asyncio.Event()
        self._wait_until = 0.0

    async def ask(self) -> None:
        """Asks for a check, and waits for it if the last one is too old."""
        now = time.monotonic()
        if not self.wanted.is_set():
            self.wanted.set()
            # A server that hangs must not hold up the calls to a Cluster's others.
            self._wait_until = now + _GOOD_SECONDS
        checked_at = self.due_at - _AHEAD_SECONDS
        if now - checked_at > _GOOD_SECONDS and now < self._wait_until:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._wait_until - now):
                    await self._ended.wait()

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.due_at = time.monotonic() + _AHEAD_SECONDS
            self.wanted.clear()
            self._ended.set()
            self._ended.clear()
