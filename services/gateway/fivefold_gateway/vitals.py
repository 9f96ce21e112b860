"""What the gateway knows of the store and the workers, so that it can refuse early."""

import asyncio

from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import servers

# After an outage every lease has run out, and live workers need a moment to renew theirs.
_EMPTY_LOOKS = 4


class Vitals:
    def __init__(self, store: Store) -> None:
        self.has_workers = False
        self.nearly_full = any(server.nearly_full for server in store.servers)
        self._store = store

    async def run(self) -> None:
        empty_looks = 0
        while True:
            try:
                await self._store.clock.set()
                found = bool(await leases.workers(self._store, "game"))
                empty_looks = 0 if found else empty_looks + 1
                self.has_workers = found or (self.has_workers and empty_looks < _EMPTY_LOOKS)
                self.nearly_full = any(one.nearly_full for one in await servers(self._store.link))
            except StoreError:
                empty_looks = 0
            await asyncio.sleep(leases.HEARTBEAT_SECONDS if self.has_workers else 0.1)
