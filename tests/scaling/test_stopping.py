"""A task that is told to stop does so, whatever it is doing at that moment."""

import asyncio

import pytest

from fivefold.engine.feed import Feed
from fivefold.runtime.tasks import all_of, both, outcomes
from fivefold.store import keys
from fivefold.store.errors import StoreDown
from fivefold.store.opening import StoreSettings, open_store


@pytest.mark.parametrize("together", [all_of, outcomes, lambda steps: both(*steps)])
@pytest.mark.parametrize("turns_between", range(4))
def test_a_failing_step_does_not_hide_a_cancellation(together, turns_between):
    async def is_stopped():
        loop = asyncio.get_running_loop()
        failing, waiting = loop.create_future(), loop.create_future()

        async def work():
            await together([failing, waiting])

        task = asyncio.create_task(work())
        await asyncio.sleep(0)
        failing.set_exception(StoreDown("Lost the store."))
        for _ in range(turns_between):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(is_stopped())


def test_a_feed_stops_at_any_point_of_subscribing(redis_url):
    async def stop_at_each_turn():
        async with open_store(StoreSettings(redis_url)) as store:
            for turns in range(40):
                feed = Feed(store)
                feed.wake_with({keys.tagged("p0", "log"): []})
                task = asyncio.create_task(feed.run())
                for _ in range(turns):
                    # A round trip gives the feed time for about one of its own.
                    await store.connection.one(keys.META, "PING")
                task.cancel()
                await asyncio.wait([task], timeout=20)
                assert task.cancelled(), turns

    asyncio.run(stop_at_each_turn())
