"""What the gateway knows of the store and the workers, so that it can refuse early."""

import asyncio
import time

from fivefold.api.problems import Refusal
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import servers

# After an outage every lease has run out, and live workers need a moment to renew theirs.
_EMPTY_LOOKS = 4
_STALE_SECONDS = 3


class Vitals:
    def __init__(self, store: Store) -> None:
        self.has_workers = False
        self.nearly_full = any(server.nearly_full for server in store.servers)
        self._has_old_workers = store.format == 1
        self._store = store
        self._all_worked_at = time.monotonic()

    def need_room(self) -> None:
        if self.nearly_full:
            raise Refusal(
                "unavailable", "The store is nearly full, so only running games go on.", 60
            )

    def need_new_workers(self) -> None:
        """For a command that a worker of format 1 would make a dead letter of."""
        if self._has_old_workers:
            raise Refusal("unavailable", "The site is being upgraded. Send it again in a moment.")

    def need_upgraded(self) -> None:
        """For what a process of format 1 would get wrong, if one were started."""
        if self._store.format == 1:
            raise Refusal("unavailable", "The site is being upgraded. Send it again in a moment.")

    def need_all_working(self) -> None:
        """Otherwise what a client watches may be out of date."""
        if time.monotonic() - self._all_worked_at > _STALE_SECONDS:
            raise Refusal("unavailable", "The store, or a game or ranking service, is not working.")

    async def run(self) -> None:
        empty_looks = 0
        while True:
            try:
                await self._store.clock.set()
                workers = await leases.workers(self._store, "game")
                self._has_old_workers = any(map(leases.is_old, workers))
                found = bool(workers)
                empty_looks = 0 if found else empty_looks + 1
                self.has_workers = found or (self.has_workers and empty_looks < _EMPTY_LOOKS)
                self.nearly_full = any(one.nearly_full for one in await servers(self._store.link))
                if found and await leases.workers(self._store, "ranking"):
                    self._all_worked_at = time.monotonic()
            except StoreError:
                empty_looks = 0
            await asyncio.sleep(leases.HEARTBEAT_SECONDS if self.has_workers else 0.1)
