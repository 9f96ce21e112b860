"""Who goes first when reads and slow jobs crowd a gateway. `benchmarks.fairness` has the times."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from fivefold.api.problems import Refusal
from fivefold_gateway import offload
from fivefold_gateway.http import fairness
from fivefold_gateway.pacing import Pacer
from tests.support.players import ok, refused
from tests.support.waiting import until


def work():
    """More CPU time than reads may take without a break."""
    stop = time.thread_time() + 0.002
    while time.thread_time() < stop:
        pass


def test_a_command_and_another_kind_of_read_overtake_a_crowd():
    pacer, order = Pacer(), []

    async def step(name):
        work()
        order.append(name)

    async def crowd():
        pacer.give_way(60)
        reads = [pacer.run("lists", step(number)) for number in range(20)]
        await asyncio.gather(*reads, pacer.run("boards", step("board")), step("command"))

    asyncio.run(crowd())
    # A pause of this process earns the crowd a step, so the places are not exact.
    assert {"command", "board"} <= set(order[:12])
    assert [name for name in order if isinstance(name, int)] == list(range(20))


def test_a_paced_read_returns_fails_and_is_cancelled_like_any_other():
    pacer, ended = Pacer(), []

    async def read(name, awaited):
        try:
            work()
            await asyncio.sleep(0)
            async with asyncio.timeout(0.01):
                return await awaited()
        finally:
            ended.append(name)

    async def reads():
        jobs = {"cancelled": asyncio.Event().wait, "late": asyncio.Event().wait}
        jobs["fine"] = lambda: asyncio.sleep(0, "result")
        tasks = [asyncio.create_task(pacer.run("", read(*job))) for job in jobs.items()]
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        tasks[0].cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    cancelled, late, fine = asyncio.run(reads())
    assert (type(cancelled), type(late), fine) == (asyncio.CancelledError, TimeoutError, "result")
    assert sorted(ended) == ["cancelled", "fine", "late"]


def test_reads_that_time_out_in_the_queue_and_go_on_leave_nobody_waiting():
    pacer = Pacer()

    async def read(number):
        for _ in range(3):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.001):
                    work()
                    await asyncio.sleep(0)
            await asyncio.sleep(0)
        return number

    async def crowd():
        pacer.give_way(0.1)
        async with asyncio.timeout(30):
            return await asyncio.gather(*(pacer.run("", read(number)) for number in range(10)))

    assert asyncio.run(crowd()) == list(range(10))


def test_a_backlog_of_slow_jobs_delays_and_refuses_only_its_own_client():
    queue, order = offload.JobQueue(workers=1), []

    async def job(address):
        offload.client_address.set(address)
        async with queue.turn():
            await asyncio.sleep(0)
            order.append(address)

    async def jobs():
        crowd = [job(f"2001:db8::{number}") for number in range(65)]
        return await asyncio.gather(*crowd, job("198.51.100.1"), return_exceptions=True)

    *taken, last, other = asyncio.run(jobs())
    assert (set(taken), type(last), other) == ({None}, Refusal, None)
    assert order.index("198.51.100.1") == 1


def test_a_read_that_has_waited_too_long_is_refused_but_a_write_is_not(guest, visitor, monkeypatch):
    monkeypatch.setattr(fairness, "LONGEST_WAIT_SECONDS", -1)
    reply = visitor.get("/v1/rules")
    assert (refused(reply), "Retry-After" in reply.headers) == ((503, "unavailable"), True)
    assert guest().token


def renderers(gateway, medium):
    return [
        one for one in psutil.Process(gateway.process.pid).children() if medium in one.cmdline()
    ]


@pytest.mark.slow
def test_sign_ins_and_pictures_go_on_while_a_sound_is_stuck(site, run, guest):
    gateway = run("gateway", *site.store)
    visitor = guest(gateway.url)
    audio = visitor.read("/v1/captcha")["audio"]
    with ThreadPoolExecutor(3) as threads:
        spoken = [threads.submit(visitor.get, audio) for _ in range(3)]
        [speaker] = until(lambda: renderers(gateway, "audio"))
        speaker.suspend()
        try:
            guest(gateway.url).register()
            ok(visitor.get("/v1/captcha"))
            assert not all(one.done() for one in spoken)
        finally:
            speaker.kill()
    # Only the one that it was speaking is lost.
    assert sorted(one.result().status_code for one in spoken) == [200, 200, 503]


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_renderer_starts_on_first_need_and_ends_with_its_gateway(how, run, site, guest):
    gateway = run("gateway", *site.store)
    process = psutil.Process(gateway.process.pid)
    assert not process.children()
    guest(gateway.url).read("/v1/captcha")
    [artist] = process.children()
    getattr(gateway, how)()
    until(lambda: has_ended(artist))
    assert gateway.log()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
