"""A task that is told to stop does so, even if one of its steps fails at that moment."""

import asyncio

import pytest

from fivefold.runtime.tasks import all_of, both, outcomes
from fivefold.store.errors import StoreDown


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
