"""Builds the ranking service."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from random import Random

from fivefold import declared, features
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job
from fivefold.engine.runner import Runner
from fivefold.engine.subscription import Log, following
from fivefold.engine.throttle import Throttle
from fivefold.features.changes import LONGEST_PAUSE
from fivefold.store.opening import Store
from fivefold_ranking.archiving import archiving
from fivefold_ranking.named_boards import keeping_boards
from fivefold_ranking.packing import packing
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projector import Projector
from fivefold_ranking.sleeping import sleeping


def running(
    store: Store, archive_after: int, sleep_after: int, boards: Mapping[str, Loaded]
) -> AbstractAsyncContextManager[Runner]:
    feed = Feed(store)
    jobs = [*_projecting(store, feed), *keeping_boards(store, feed, boards)]
    jobs.append(packing(store, archive_after))
    jobs += [job for feature in features.declared() for job in feature.ranking_jobs(store)]
    if store.archive.is_on:
        jobs += archiving(store, archive_after) + sleeping(store, sleep_after)

    async def listed() -> list[Job]:
        return jobs

    return Runner(store, "ranking", feed, listed).started()


def _projecting(store: Store, feed: Feed) -> list[Job]:
    """All projections of a log are in one slot, so that they share its feed."""
    jobs, slots = [], dict[Log, int]()
    for projection in declared.projections().values():
        for log in declared.logs_of(store, projection):
            throttle = Throttle(0, LONGEST_PAUSE, phase=Random(log.name).random())
            job = following(
                store,
                feed,
                log,
                Projector(store, projection, log),
                slot=slots.setdefault(log, len(slots)),
                throttle=None if declared.projected(projection).is_watched else throttle,
            )
            jobs.append(job)
    return jobs
