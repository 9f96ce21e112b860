"""Builds the ranking service."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from random import Random

from fivefold import declared, features
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job
from fivefold.engine.runner import Runner
from fivefold.engine.subscription import Follower, Log
from fivefold.engine.throttle import Throttle
from fivefold.features.changes import HURRY_CHANNEL, LONGEST_PAUSE
from fivefold.runtime.tasks import alongside
from fivefold.store.opening import Store
from fivefold.store.signals import Listener, Listening
from fivefold_ranking.archiving import archiving
from fivefold_ranking.named_boards import keeping_boards
from fivefold_ranking.packing import packing
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projector import Projector
from fivefold_ranking.sleeping import sleeping


@asynccontextmanager
async def running(
    store: Store, archive_after: int, sleep_after: int, boards: Mapping[str, Loaded]
) -> AsyncIterator[Runner]:
    feed = Feed(store)
    jobs, watched = _projecting(store, feed)
    jobs += keeping_boards(store, feed, boards)
    jobs.append(packing(store, archive_after))
    jobs += [job for feature in features.declared() for job in feature.ranking_jobs(store)]
    if store.archive.is_on:
        jobs += archiving(store, archive_after) + sleeping(store, sleep_after)

    async def listed() -> list[Job]:
        return jobs

    def hurry(signal: bytes) -> None:
        # A site in another database of the same server may have more partitions.
        for log in watched.keys() & signal.decode().split():
            watched[log].hurry()

    async with (
        alongside(Listener(store.connection, {HURRY_CHANNEL: hurry}, Listening()).run()),
        Runner(store, "ranking", feed, listed).started() as runner,
    ):
        yield runner


def _projecting(store: Store, feed: Feed) -> tuple[list[Job], dict[str, Follower]]:
    """Returns the jobs, and by stream the followers that dashboards wait for."""
    jobs, watched, slots = [], {}, dict[Log, int]()
    for projection in declared.projections().values():
        for log in declared.logs_of(store, projection):
            follower = Follower(store, feed, log, Projector(store, projection, log))
            throttle = None
            if declared.projected(projection).is_watched:
                watched[log.stream] = follower
            else:
                throttle = Throttle(0, LONGEST_PAUSE, phase=Random(log.name).random())
            # All projections of a log are in one slot, so that they share its feed.
            jobs.append(follower.job(slot=slots.setdefault(log, len(slots)), throttle=throttle))
    return jobs, watched
