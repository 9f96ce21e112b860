"""How a job's step is repeated."""

import asyncio

from structlog.testing import capture_logs

from fivefold.engine.commit import Conflict
from fivefold.engine.job import Job, Progress, Running, Stopped, together
from fivefold.runtime.tasks import alongside
from fivefold.store.errors import StoreDown

NEVER = 3600


def run(outcomes, scenario, **details):
    """The job's steps give or raise the outcomes in turn, and then do nothing."""
    left, steps = list(outcomes), asyncio.Queue()

    async def step():
        outcome = left.pop(0) if left else Progress()
        steps.put_nowait(outcome)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def main():
        running = Running(Job("trial", step, **{"sweep": NEVER} | details))
        async with asyncio.timeout(30), alongside(running.run()):
            await scenario(running, steps)

    with capture_logs() as lines:
        asyncio.run(main())
    return [line for line in lines if line["log_level"] != "debug"]


def test_a_job_goes_on_while_there_is_more_and_then_waits_to_be_woken():
    async def scenario(running, steps):
        assert [(await steps.get()).done for _ in range(3)] == [200, 200, 7]
        for _ in range(20):
            await asyncio.sleep(0)
        assert steps.empty()
        running.wake()
        assert await steps.get() == Progress()

    assert run([Progress(200, more=True)] * 2 + [Progress(7)], scenario) == []


def test_a_job_steps_again_when_its_time_comes_or_at_a_sweep():
    async def twice(_running, steps):
        assert [await steps.get(), await steps.get()][1] == Progress()

    run([Progress(again_in=0.01)], twice)
    run([], twice, sweep=0.01)


def test_a_repeated_failure_is_logged_once_and_a_conflict_never():
    async def scenario(running, steps):
        while await steps.get() != Progress():
            pass
        assert (running.failure, running.is_stopped) == ("", False)

    lines = run([StoreDown("Down.")] * 3 + [Conflict("Lost."), KeyError("bug")], scenario)
    assert [(line["reason"], bool(line["exc_info"])) for line in lines] == [
        ("Down.", False),
        ("'bug'", True),
    ]


def test_catching_up_waits_for_the_whole_backlog_but_not_for_a_stopped_job():
    async def backlog(running, steps):
        await running.catch_up()
        assert steps.qsize() >= 51

    async def stopped(running, _steps):
        await running.catch_up()
        assert (running.is_stopped, running.busy_steps) == (True, 0)

    run([Progress(1, more=True)] * 50 + [Progress(1)], backlog)
    [line] = run([Stopped("Mend it.")] * 1000, stopped)
    assert (line["log_level"], line["job"]) == ("error", "trial")


def test_steps_taken_together_add_up():
    async def give(progress):
        return progress

    steps = [Progress(1, again_in=3), Progress(2, more=True), Progress(again_in=2)]
    assert asyncio.run(together(map(give, steps))) == Progress(3, more=True, again_in=2)


def test_a_job_that_waits_for_another_has_work_left_and_is_not_failing():
    async def scenario(running, steps):
        await steps.get()
        await running.catch_up()
        assert (running.failure, running.is_stopped, running.has_work_left) == ("", False, True)

    async def done(running, _steps):
        await running.catch_up()
        assert not running.has_work_left

    run([Stopped("Mend it."), *[Conflict("Behind.")] * 1000], scenario)
    run([Progress(5, more=True)], done)
