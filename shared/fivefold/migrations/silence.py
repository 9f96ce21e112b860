"""Formats 1 and 2 let a game with no clock wait for ever, so its 30 days begin at the upgrade."""

from collections.abc import AsyncIterator

from fivefold.features.games import keys, uptime
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store


async def begin(store: Store) -> AsyncIterator[int]:
    for partition in keys.PARTITIONS[: store.partitions]:
        noted = (partition.uptime, uptime.UPGRADED, store.clock.now())
        await write_even_if_full(store.connection, "HSETNX", *noted, confirmed=True)
        yield 1
