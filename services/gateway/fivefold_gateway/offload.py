"""Queues for slow jobs that run off the event loop, in which clients take turns."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from fivefold.api.problems import Refusal
from fivefold_gateway.limits import network_of

client_address = ContextVar("client_address", default="")

_MAX_WAITING = 256
_MAX_WAITING_PER_CLIENT = 64


class JobQueue:
    """Limits how many jobs run at once.

    A client has one job in line at a time, so its backlog delays only itself.
    """

    def __init__(self, workers: int) -> None:
        self._workers = asyncio.Semaphore(workers)
        self._waiting: Counter[str] = Counter()
        self._client_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        client = network_of(client_address.get())
        if (
            self._waiting[client] >= _MAX_WAITING_PER_CLIENT
            or self._waiting.total() >= _MAX_WAITING
        ):
            raise Refusal("unavailable", "The server is busy. Send it again in a moment.")
        self._waiting[client] += 1
        try:
            async with self._client_locks[client], self._workers:
                yield
        finally:
            self._waiting[client] -= 1
            if not self._waiting[client]:
                del self._waiting[client], self._client_locks[client]
