"""Builds the ranking service."""

import asyncio
from collections.abc import Mapping
from functools import partial

from fivefold import catalogue
from fivefold.archiving import partitions_of
from fivefold.boards.rows import BOARDS
from fivefold.eventstore import archiver
from fivefold.eventstore.subscription import Log, follow
from fivefold.players.scrubbing import keep_scrubbing
from fivefold.ratings import history as ratings
from fivefold.store import leases
from fivefold.store.opening import Store
from fivefold.tournaments import history as tournaments
from fivefold_ranking.archiving import Archiving
from fivefold_ranking.feeds import Feeds
from fivefold_ranking.months import close_months
from fivefold_ranking.named_boards import keep_boards
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projector import Projector
from fivefold_ranking.rater import keep_rating


async def serve(store: Store, archive_after: int, boards: Mapping[str, Loaded]) -> None:
    feeds = Feeds(store)

    async def work_on(log: Log) -> None:
        takers = [
            one for one in catalogue.PROJECTIONS.values() if log in catalogue.logs_of(store, one)
        ]
        await follow(store, log, [Projector(store, one, log) for one in takers], feeds.feed)

    logs = catalogue.logs_of(store, BOARDS)
    jobs = [*(partial(work_on, log) for log in logs), partial(close_months, store)]
    jobs += [partial(work_on, ratings.LOG), partial(keep_rating, store)]
    jobs.append(partial(work_on, tournaments.LOG))
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(feeds.run())
        tasks.create_task(keep_scrubbing(store.link))
        tasks.create_task(keep_boards(store, boards, feeds.feed))
        if store.archive.is_on:
            tasks.create_task(_archive(store, archive_after))
        await leases.work(store, "ranking", leases.new_name(), jobs)


async def _archive(store: Store, after_seconds: int) -> None:
    """Under leases of its own, since some ranking workers may have been given no archive yet."""
    archiving = Archiving(store, after_seconds)
    jobs = [partial(archiving.run, *partition) for partition in partitions_of(store).items()]
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(archiving.watch_memory())
        await leases.work(store, archiver.NAME, leases.new_name(), jobs)
