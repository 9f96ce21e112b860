"""Builds the game service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any

from fivefold.eventstore import schedule
from fivefold.eventstore.consumer import Consumer
from fivefold.eventstore.reaction import Reaction
from fivefold.eventstore.sender import Sender, sending
from fivefold.eventstore.subscription import blocking_feed, follow
from fivefold.eventstore.worker import Worker
from fivefold.runtime import logs
from fivefold.runtime.tasks import stop
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold.tournaments import history as tournament_history
from fivefold_game.director import keep_directing
from fivefold_game.duels import duels, matches
from fivefold_game.games import Games
from fivefold_game.invitations import Invitations
from fivefold_game.matchmaker import keep_matching
from fivefold_game.pools import Pools
from fivefold_game.report import report
from fivefold_game.tournaments import Tournaments

CACHED_GAMES = 20_000
"""For a whole store; each partition gets its share."""
CACHED_INVITATIONS = 1000
CACHED_TOURNAMENTS = 200


async def serve(store: Store) -> None:
    name = leases.new_name()
    workers = _workers(store, name)
    consumer = Consumer(store, workers)

    async def work_on(worker: Worker[Any, Any]) -> None:
        with consumer.feeding(worker):
            if worker.aggregate.when_due:
                await schedule.fire(store, sender, worker.partition, worker.aggregate.when_due)
            elif isinstance(worker.aggregate, Pools):
                await keep_matching(store, sender)
            else:
                await keep_directing(store, sender)

    async with sending(store) as sender, asyncio.TaskGroup() as tasks:
        tasks.create_task(consumer.run())
        reactions: list[Reaction[Any]] = [duels(store, sender), matches(store, sender)]
        feed = partial(blocking_feed, store)
        jobs = [partial(work_on, worker) for worker in workers]
        jobs += [partial(follow, store, one.log, [one], feed) for one in reactions]
        index = tournament_history.player_index(store)
        jobs.append(partial(follow, store, index.log, [index], feed))
        await leases.work(store, "game", name, jobs)


@asynccontextmanager
async def sending_with_stand_in(store: Store) -> AsyncIterator[Sender]:
    """For an operator's command: while no game service runs, this process handles the queues."""
    workers = _workers(store, leases.new_name())
    consumer = Consumer(store, workers)

    async def stand_in() -> None:
        while True:
            with ExitStack() as feeding:
                with suppress(StoreError):
                    await store.clock.set()
                    for worker in [] if await leases.workers(store, "game") else workers:
                        feeding.enter_context(consumer.feeding(worker))
                await asyncio.sleep(leases.HEARTBEAT_SECONDS)

    tasks = [asyncio.create_task(stand_in()), asyncio.create_task(consumer.run())]
    try:
        async with sending(store) as sender:
            yield sender
    finally:
        await stop(*tasks)


def _workers(store: Store, name: str) -> list[Worker[Any, Any]]:
    cached, reporter = CACHED_GAMES // store.partitions, partial(report, logs.debugging())
    games = [Games(store, number) for number in range(store.partitions)]
    return [
        *(Worker(store, aggregate, name, cached, reporter) for aggregate in games),
        Worker(store, Invitations(store), name, CACHED_INVITATIONS, reporter),
        Worker(store, Pools(store), name, 0, reporter),
        Worker(store, Tournaments(store), name, CACHED_TOURNAMENTS, reporter),
    ]
