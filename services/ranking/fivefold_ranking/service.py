"""Builds the ranking service."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from random import Random

from fivefold import catalogue
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job
from fivefold.engine.runner import Runner
from fivefold.engine.subscription import following
from fivefold.engine.throttle import Throttle
from fivefold.features.boards.rows import BOARDS
from fivefold.features.players.scrubbing import scrubbing
from fivefold.store.opening import Store
from fivefold_ranking.archiving import archiving
from fivefold_ranking.months import closing_months
from fivefold_ranking.named_boards import keeping_boards
from fivefold_ranking.plugins import Loaded
from fivefold_ranking.projector import LONGEST_PAUSE, Projector
from fivefold_ranking.rater import rating


def running(
    store: Store, archive_after: int, boards: Mapping[str, Loaded]
) -> AbstractAsyncContextManager[Runner]:
    feed = Feed(store)
    jobs = [*_projecting(store, feed), *keeping_boards(store, feed, boards)]
    jobs += [rating(store), closing_months(store), scrubbing(store.connection)]
    jobs += archiving(store, archive_after) if store.archive.is_on else []

    async def declared() -> list[Job]:
        return jobs

    return Runner(store, "ranking", feed, declared).started()


def _projecting(store: Store, feed: Feed) -> list[Job]:
    """All projections of a log are in one slot, so that they share its feed."""
    jobs, slots = [], {log: slot for slot, log in enumerate(catalogue.game_logs(store))}
    for projection in catalogue.PROJECTIONS.values():
        for log in catalogue.logs_of(store, projection):
            throttle = Throttle(0, LONGEST_PAUSE, phase=Random(log.name).random())
            job = following(
                store,
                feed,
                log,
                Projector(store, projection, log),
                slot=slots.setdefault(log, len(slots)),
                # Dashboards wait for the boards.
                throttle=None if projection == BOARDS else throttle,
            )
            jobs.append(job)
    return jobs
