"""Builds the game service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fivefold.engine import schedule
from fivefold.engine.consumer import Consumer
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress, run_here
from fivefold.engine.runner import Runner
from fivefold.engine.sender import Sender, sending
from fivefold.engine.subscription import following
from fivefold.engine.worker import Worker
from fivefold.features.moderation.clean_up import cleaning_up
from fivefold.features.tournaments import history as tournament_history
from fivefold.runtime import logs
from fivefold.runtime.tasks import alongside
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_game.director import directing
from fivefold_game.duels import duels, matches
from fivefold_game.games import Games
from fivefold_game.invitations import Invitations
from fivefold_game.matchmaker import matching
from fivefold_game.pools import Pools
from fivefold_game.report import report
from fivefold_game.tournaments import Tournaments

CACHED_GAMES = 20_000
"""For a whole store; each partition gets its share."""
CACHED_INVITATIONS = 1000
CACHED_TOURNAMENTS = 200


@asynccontextmanager
async def running(store: Store) -> AsyncIterator[Runner]:
    name, feed, jobs = leases.new_name(), Feed(store), list[Job]()
    workers = _workers(store, name)
    consumer = Consumer(store, workers)

    async def declared() -> list[Job]:
        return jobs

    async with sending(store) as sender, alongside(consumer.run()):
        for slot, worker in enumerate(workers):
            partition, feeding = worker.partition, partial(consumer.feeding, worker)
            jobs.append(Job("commands", part=partition.name, slot=slot, holding=feeding))
            if command := worker.aggregate.when_due:
                jobs.append(schedule.firing(store, sender, partition, command, slot))
        index = tournament_history.player_index(store)
        for one in (duels(store, sender), matches(store, sender), index):
            jobs.append(following(store, feed, one.log, one))
        jobs += [matching(store, sender), *directing(store, sender), cleaning_up(store, sender)]
        async with Runner(store, "game", feed, declared, name).started() as runner:
            yield runner


@asynccontextmanager
async def sending_with_stand_in(store: Store) -> AsyncIterator[Sender]:
    """For an operator's command: while no game service runs, this process handles the queues."""
    workers = _workers(store, leases.new_name())
    consumer = Consumer(store, workers)

    async def stand_in() -> Progress:
        await store.clock.set()
        consumer.feed([] if await leases.workers(store, "game") else workers)
        return Progress()

    job = Job("stand-in", stand_in, sweep=leases.HEARTBEAT_SECONDS)
    async with alongside(run_here([job]), consumer.run()), sending(store) as sender:
        yield sender


def _workers(store: Store, name: str) -> list[Worker[Any, Any]]:
    cached, reporter = CACHED_GAMES // store.partitions, partial(report, logs.debugging())
    games = [Games(store, number) for number in range(store.partitions)]
    return [
        *(Worker(store, aggregate, name, cached, reporter) for aggregate in games),
        Worker(store, Invitations(store), name, CACHED_INVITATIONS, reporter),
        Worker(store, Pools(store), name, 0, reporter),
        Worker(store, Tournaments(store), name, CACHED_TOURNAMENTS, reporter),
    ]
