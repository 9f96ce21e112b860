"""Rounds that are slow to pair."""

import asyncio
import signal
from itertools import islice

from structlog.testing import capture_logs

from fivefold.engine.job import run_here
from fivefold.engine.plain import PlainAggregate
from fivefold.features.tournaments import history, pairing, use_cases
from fivefold.features.tournaments.commands import Create, Join
from fivefold.features.tournaments.director import directing
from fivefold.features.tournaments.events import Terms
from fivefold.features.tournaments.history import TOURNAMENT
from fivefold.runtime.tasks import stop
from fivefold_game.service import sending_with_stand_in
from tests.support.games import Dealer
from tests.tournaments.test_rules import Cup


def host_of(dealer, *cups):
    """Of new tournaments with two players each."""
    ann, bob, terms = dealer.player(), dealer.player(), Terms("Cup", "general", "swiss", 600)
    for cup in cups:
        for player, command in ((ann, Create(terms)), (ann, Join()), (bob, Join())):
            dealer.send_to(PlainAggregate(TOURNAMENT, dealer.store), cup, player, command)
    return ann


def test_one_that_is_slow_to_pair_holds_up_no_other(redis_url, monkeypatch):
    slow, quick = history.id_for("ann", "slow"), history.id_for("ann", "quick")
    pair, is_pairing, asked = pairing.next_round, asyncio.Event(), []

    async def stuck_on_one(tournament, ratings):
        asked.append(tournament.id)
        if tournament.id == slow:
            is_pairing.set()
            await asyncio.Future()
        return await pair(tournament, ratings)

    async def direct(store, host):
        async with sending_with_stand_in(store) as sender, asyncio.timeout(30):
            task = asyncio.create_task(run_here(directing(store, sender)))
            await use_cases.start(store, sender, slow, host)
            await is_pairing.wait()
            await use_cases.start(store, sender, quick, host)
            while not (await history.read(store, quick)).rounds:
                await use_cases.until_paired(store, quick)
            await stop(task)

    monkeypatch.setattr(pairing, "next_round", stuck_on_one)
    with Dealer(redis_url) as dealer:
        dealer.run(direct(dealer.store, host_of(dealer, slow, quick)))
    assert asked == [slow, quick]


def test_a_pairing_that_keeps_failing_is_logged_once(redis_url, monkeypatch):
    cup, tries = history.id_for("ann", "broken"), asyncio.Queue()

    async def fails_slowly(tournament, ratings):
        tries.put_nowait(tournament.id)
        # It outlasts a look at the schedule.
        await asyncio.sleep(0.5)
        raise RuntimeError("Pairing failed")

    async def direct(store, host):
        async with sending_with_stand_in(store) as sender, asyncio.timeout(30):
            await use_cases.start(store, sender, cup, host)
            task = asyncio.create_task(run_here(directing(store, sender)))
            for _ in range(3):
                await tries.get()
            await stop(task)

    monkeypatch.setattr(pairing, "next_round", fails_slowly)
    with Dealer(redis_url) as dealer, capture_logs() as lines:
        dealer.run(direct(dealer.store, host_of(dealer, cup)))
    reasons = [one["reason"] for one in lines if "Pairing failed" in one.get("reason", "")]
    assert reasons == [f"Tournament {cup} cannot go on: Pairing failed"]


def test_two_processes_pair_at_once_and_end_with_their_caller(monkeypatch):
    _, tournament = next(islice(Cup("swiss", 7, 5).play(leaver="p003").rounds(), 2, None))
    spawn, calls, started = asyncio.create_subprocess_exec, [], asyncio.Queue()

    async def frozen(*args, **options):
        calls.append(args)
        process = await spawn(*args, **options)
        process.send_signal(signal.SIGSTOP)
        started.put_nowait(process)
        return process

    async def run():
        callers = [asyncio.create_task(pairing.next_round(tournament, {})) for _ in range(5)]
        processes = [await started.get(), await started.get()]
        await stop(*callers)
        return [process.returncode for process in processes]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", frozen)
    assert (asyncio.run(run()), len(calls)) == ([-signal.SIGKILL] * 2, 2)
