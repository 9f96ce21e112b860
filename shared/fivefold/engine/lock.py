"""A lock for a request that reads, decides and then sends one command, across all gateways."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fivefold.engine.queue import COMMAND_LIFE_MS
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_LIFE_MS = COMMAND_LIFE_MS + 2000
"""It outlasts the command, which can no longer take effect once another has the lock."""
_RETRY_SECONDS = 0.02


@asynccontextmanager
async def locked(store: Store, key: str) -> AsyncIterator[None]:
    while True:
        expires_at = store.clock.store_now() + _LIFE_MS
        if await store.connection.one(key, "SET", key, 1, "NX", "PX", _LIFE_MS):
            break
        await asyncio.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        # After that it may be another's.
        if store.clock.store_now() < expires_at:
            with suppress(StoreError):
                await store.connection.one(key, "DEL", key)
