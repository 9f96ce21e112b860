"""What the gateway knows of the store and the workers, so that it can refuse early."""

import asyncio
import time
from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import Server, servers

# After an outage every lease has run out, and live workers need a moment to renew theirs.
_EMPTY_LOOKS = 4
_STALE_SECONDS = 3
_MEMORY_SECONDS = 0.25


class Vitals:
    def __init__(self, store: Store) -> None:
        self.has_workers = False
        self.servers: list[Server] = list(store.servers)
        self._store = store
        self._all_worked_at = time.monotonic()

    @property
    def nearly_full(self) -> bool:
        return any(server.nearly_full for server in self.servers)

    def need_all_working(self) -> None:
        """Otherwise what a client watches may be out of date."""
        if time.monotonic() - self._all_worked_at > _STALE_SECONDS:
            raise Refusal("unavailable", "The store, or a game or ranking service, is not working.")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch_memory())
            tasks.create_task(self._watch_workers())

    async def _watch_memory(self) -> None:
        while True:
            with suppress(StoreError):
                self.servers = await servers(self._store.link)
            # One client can fill a tenth of a small store in a second.
            is_filling = any(server.uses_over(0.5) for server in self.servers)
            await asyncio.sleep(_MEMORY_SECONDS if is_filling else 1)

    async def _watch_workers(self) -> None:
        empty_looks = 0
        while True:
            try:
                await self._store.clock.set()
                found = bool(await leases.workers(self._store, "game"))
                empty_looks = 0 if found else empty_looks + 1
                self.has_workers = found or (self.has_workers and empty_looks < _EMPTY_LOOKS)
                if found and await leases.workers(self._store, "ranking"):
                    self._all_worked_at = time.monotonic()
            except StoreError:
                empty_looks = 0
            await asyncio.sleep(leases.HEARTBEAT_SECONDS if self.has_workers else 0.1)
