"""Shows that FastStream's broker, and nothing else, delivers a store's entries."""

import asyncio
import secrets
from contextlib import suppress

from fivefold.engine.feed import Feed
from fivefold.engine.streams import number_of
from fivefold.runtime.tasks import alongside
from fivefold.store.errors import StoreDown
from fivefold.store.opening import StoreSettings, open_store


def delivers(url, disturb=lambda stream: None):
    """`disturb` runs between two entries, which the feed must both get."""
    stream = f"fivefold:{{{secrets.token_hex(4)}}}:trial"

    async def scenario():
        async with open_store(StoreSettings(url)) as store, asyncio.timeout(90):
            feed, woken = Feed(store), asyncio.Event()
            feed.wake_with({stream: [woken.set]})
            async with alongside(feed.run()):
                await _until_fed(store, stream, feed, woken, b"\xff before")
                await asyncio.to_thread(disturb, stream)
                await _until_fed(store, stream, feed, woken, b"\xff after")
            await store.connection.one(stream, "DEL", stream)
        return True

    return asyncio.run(scenario())


async def _until_fed(store, stream, feed, woken, content):
    """A feed may skip entries while it starts, so the entry is written until one comes."""
    while True:
        with suppress(StoreDown, TimeoutError):
            entry = await store.connection.one(stream, "XADD", stream, "0-*", "e", content)
            async with asyncio.timeout(0.5):
                while feed.after(stream, number_of(entry) - 1) != [(entry, [b"e", content])]:
                    woken.clear()
                    await woken.wait()
            return
        await asyncio.sleep(0.05)
