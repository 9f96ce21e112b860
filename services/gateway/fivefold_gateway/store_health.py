"""What the gateway knows of the store and the workers, so that it can refuse early."""

import time

from fivefold.api.problems import Refusal
from fivefold.engine.job import Job, Progress
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold.store.server import Usage, usages

# After an outage every lease has run out, and live workers need a moment to renew theirs.
_EMPTY_LOOKS = 4
_STALE_SECONDS = 3
_LOOK_SECONDS = 1.0
_MEMORY_SECONDS = 0.25
_FILLING = 0.5


class StoreHealth:
    def __init__(self, store: Store) -> None:
        self.has_workers = False
        self.servers: list[Usage] = list(store.servers)
        self.is_filling = False
        """A primary has used over half of its memory."""
        self._store = store
        self._empty_looks = 0
        self._all_worked_at = time.monotonic()

    @property
    def nearly_full(self) -> bool:
        return any(server.nearly_full for server in self.servers)

    def need_all_working(self) -> None:
        """Raises `Refusal` if the store or a service is down, since watches may then be stale."""
        if time.monotonic() - self._all_worked_at > _STALE_SECONDS:
            raise Refusal("unavailable", "The store, or a game or ranking service, is not working.")

    def jobs(self) -> list[Job]:
        return [
            Job("memory", self._look_at_memory, sweep=_LOOK_SECONDS),
            Job("workers", self._look_at_workers, sweep=_LOOK_SECONDS),
        ]

    async def _look_at_memory(self) -> Progress:
        self.servers = await usages(self._store.connection)
        # One client can fill a tenth of a small store in a second.
        self.is_filling = any(server.uses_over(_FILLING) for server in self.servers)
        return Progress(again_in=_MEMORY_SECONDS if self.is_filling else None)

    async def _look_at_workers(self) -> Progress:
        empty_looks, self._empty_looks = self._empty_looks, 0
        await self._store.clock.set()
        found = bool(await leases.workers(self._store, "game"))
        self._empty_looks = 0 if found else empty_looks + 1
        self.has_workers = found or (self.has_workers and self._empty_looks < _EMPTY_LOOKS)
        if found and await leases.workers(self._store, "ranking"):
            self._all_worked_at = time.monotonic()
        if found:
            return Progress()
        return Progress(again_in=leases.HEARTBEAT_SECONDS if self.has_workers else 0.1)
