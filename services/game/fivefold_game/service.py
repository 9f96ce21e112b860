"""Builds the game service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fivefold import declared, features
from fivefold.engine import schedule
from fivefold.engine.consumer import Consumer
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress, run_here
from fivefold.engine.reaction import Reaction
from fivefold.engine.runner import Runner
from fivefold.engine.sender import Sender, sending
from fivefold.engine.subscription import following
from fivefold.engine.worker import Worker
from fivefold.runtime import logs
from fivefold.runtime.tasks import alongside
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold_game.report import report


@asynccontextmanager
async def running(store: Store) -> AsyncIterator[Runner]:
    name, feed, jobs = leases.new_name(), Feed(store), list[Job]()
    workers = _workers(store, name)
    consumer = Consumer(store, workers)

    async def listed() -> list[Job]:
        return jobs

    async with sending(store) as sender, alongside(consumer.run()):
        for slot, worker in enumerate(workers):
            partition, feeding = worker.partition, partial(consumer.feeding, worker)
            jobs.append(Job("commands", part=partition.name, slot=slot, holding=feeding))
            if command := worker.aggregate.when_due:
                jobs.append(schedule.firing(store, sender, partition, command, slot))
        for partition, history in declared.histories(store).items():
            for title, react in history.reactions.items():
                decode = history.entries.decode
                reaction = Reaction(store, title, partition, decode, partial(react, sender))
                jobs.append(following(store, feed, reaction.log, reaction))
        jobs += [job for one in features.declared() for job in one.game_jobs(store, feed, sender)]
        async with Runner(store, "game", feed, listed, name).started() as runner:
            yield runner


@asynccontextmanager
async def sending_with_stand_in(store: Store) -> AsyncIterator[Sender]:
    """Gives an operator's command a sender, and handles the queues if no game service runs."""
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
    workers, reporter = [], partial(report, logs.debugging())
    for partition, history in declared.histories(store).items():
        if queue := history.queue:
            cached = queue.cached // len(history.partitions(store.partitions))
            workers.append(Worker(store, queue.aggregate(store, partition), name, cached, reporter))
    return workers
