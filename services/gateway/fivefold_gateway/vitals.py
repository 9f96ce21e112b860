"""What the gateway knows of the store and the workers, so that it can refuse early."""

import asyncio
from contextlib import suppress

from fivefold.store import crew
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import servers


class Vitals:
    def __init__(self, store: Store) -> None:
        self.has_workers = False
        self.nearly_full = any(server.nearly_full for server in store.servers)
        self._store = store

    async def run(self) -> None:
        while True:
            with suppress(StoreError):
                await self._store.clock.set()
                self.has_workers = bool(await crew.workers(self._store, "game"))
                self.nearly_full = any(one.nearly_full for one in await servers(self._store.link))
            await asyncio.sleep(crew.HEARTBEAT_SECONDS if self.has_workers else 0.1)
