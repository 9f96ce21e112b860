"""Shares the store's memory among addresses, so that none can take what the others need.

Once memory is short, an address gets more only while it holds less than is still free. So those
that hold most are refused first, and what they leave is there for the rest.
"""

import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from fivefold.api.problems import Refusal
from fivefold.engine.queue import COMMAND_LIFE_MS
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.store.server import NEARLY_FULL, SHORT, Usage
from fivefold_gateway.holdings import DAY_MS, Holdings
from fivefold_gateway.limits import Limits, hashed
from fivefold_gateway.store_health import StoreHealth

BYTES_TAKEN = 4096
"""About what a game needs by its end."""
BRIEFLY_MS = 10 * 60 * 1000
"""How long a search or an accepted invitation counts."""
RETRY_SECONDS = 60


def allowance(servers: Iterable[Usage]) -> float:
    """How many things an address may hold, with the store as full as it is."""
    free = (
        one.max_memory * NEARLY_FULL - one.used_memory for one in servers if one.uses_over(SHORT)
    )
    return max(1, min(free, default=math.inf) / BYTES_TAKEN)


class Room:
    def __init__(self, store: Store, limits: Limits, store_health: StoreHealth) -> None:
        self._held = Holdings(store, "held", starting_ms=COMMAND_LIFE_MS)
        self._limits = limits
        self._store_health = store_health

    async def take_for_game(self, network: str, game: str) -> None:
        """Counts a game toward the address for as long as it is open, or raises `Refusal`."""
        await self._take(network, game, DAY_MS)

    @asynccontextmanager
    async def taken(self, network: str, name: str, life_ms: int = DAY_MS) -> AsyncIterator[None]:
        """Counts what the block makes, unless it fails. The same `name` counts only once."""
        thing = hashed(name)
        is_new = await self._take(network, thing, life_ms)
        try:
            yield
        except Exception:
            if is_new:
                with suppress(StoreError):
                    await self._held.remove(network, thing)
            raise

    async def _take(self, network: str, thing: str, life_ms: int) -> bool:
        if self._store_health.nearly_full:
            detail = "The store is nearly full, so only running games go on."
            raise Refusal("unavailable", detail, RETRY_SECONDS)
        if not self._limits.on:
            return False
        most = allowance(self._store_health.servers)
        is_new, is_over = await self._held.add(network, [thing], most, life_ms)
        if is_new and is_over:
            await self._held.remove(network, thing)
            detail = (
                "The store is short of room, and your address holds its share."
                " Finish or give up open games, or try again later."
            )
            raise Refusal("rate_limited", detail, RETRY_SECONDS)
        return is_new
