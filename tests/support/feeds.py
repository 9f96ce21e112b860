"""Shows that FastStream's broker, and nothing else, delivers a store's entries."""

import asyncio
import secrets
from contextlib import suppress

from fivefold.runtime.tasks import stop
from fivefold.store.errors import StoreDown
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ranking.feeds import Feeds


def delivers(url, disturb=lambda stream: None):
    """`disturb` runs between two entries, which must both be pushed."""
    stream = f"fivefold:{{{secrets.token_hex(4)}}}:trial"

    async def scenario():
        async with open_store(StoreSettings(url)) as store, asyncio.timeout(90):
            feeds, pushed = Feeds(store), asyncio.Queue()
            jobs = (feeds.run(), feeds.feed(stream, pushed.put_nowait))
            tasks = [asyncio.create_task(job) for job in jobs]
            try:
                for content in (b"\xff before", b"\xff after"):
                    await _until_pushed(store, stream, pushed, content)
                    if content.endswith(b"before"):
                        await asyncio.to_thread(disturb, stream)
            finally:
                await stop(*tasks)
            await store.link.one(stream, "DEL", stream)
        return True

    return asyncio.run(scenario())


async def _until_pushed(store, stream, pushed, content):
    """A feed may skip entries while it starts, so the entry is written until one comes."""
    while True:
        with suppress(StoreDown, TimeoutError):
            entry = await store.link.one(stream, "XADD", stream, "0-*", "e", content)
            async with asyncio.timeout(0.5):
                while (entry, [b"e", content]) not in await pushed.get():
                    pass
            return
        await asyncio.sleep(0.05)
