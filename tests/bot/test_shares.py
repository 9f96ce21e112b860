import asyncio
from collections import Counter

from fivefold_bot.shares import MAX_IN_FLIGHT, MAX_PER_CHALLENGER, Shares


def served_at_once(challengers):
    """Who gets a request in flight while none is ever answered."""

    async def main():
        shares, served = Shares(), Counter()

        async def ask(challenger):
            async with shares.of(challenger):
                served[challenger] += 1
                await asyncio.Event().wait()

        tasks = [asyncio.create_task(ask(challenger)) for challenger in challengers]
        await asyncio.sleep(0)
        assert not any(task.done() for task in tasks)
        return served

    return asyncio.run(main())


def test_a_busy_player_starves_nobody():
    assert served_at_once(["busy"] * 1000 + ["ann"]) == {"busy": MAX_PER_CHALLENGER, "ann": 1}


def test_a_crowd_has_a_bounded_number_of_requests_in_flight():
    assert served_at_once(map(str, range(1000))).total() == MAX_IN_FLIGHT
