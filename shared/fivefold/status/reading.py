"""Reads a status from the store."""

from fivefold import declared, features
from fivefold.engine import (
    archiver,
    dead_letters,
    queue,
    reports,
    schedule,
    streams,
)
from fivefold.engine.partition import Partition
from fivefold.features.declaration import Queue
from fivefold.runtime.tasks import all_of
from fivefold.status import subscriptions
from fivefold.status.report import (
    ArchiveStatus,
    JobStatus,
    PartitionStatus,
    QueueStatus,
    Status,
)
from fivefold.status.warnings import warnings_about
from fivefold.store import keys, leases, meta
from fivefold.store.archive import ArchiveDown, shown_archive
from fivefold.store.opening import Store
from fivefold.store.server import servers

SERVICES = ("game", "ranking", "delivery")


async def read_status(store: Store) -> Status:
    game, ranking, delivery = await all_of(leases.workers(store, one) for one in SERVICES)
    figures = await all_of(one.figures(store) for one in features.declared() if one.figures)
    projected = await subscriptions.of_projections(store)
    positions = [*projected, *(position for one in figures for position in one.positions)]
    positions += await subscriptions.of_jobs(store)
    # After the checkpoints, so that none seems to be past its log's end.
    logs = list({log.stream for position in positions for log in position.checkpoints})
    found = await all_of(streams.end(store, log, confirmed=False) for log in logs)
    ends, jobs = dict(zip(logs, found, strict=True)), await _jobs(store)
    # A plugin's trouble is its own, and shows only in its own row.
    lags = [
        (log.stream, ends[log.stream] - at)
        for one in projected
        for log, at in one.checkpoints.items()
    ]

    kinds = declared.queues(store)
    queues = await all_of(
        _queue(store, partition, kinds[partition], leases.owner(slot, game))
        for slot, partition in enumerate(kinds)
    )
    status = Status(
        format=store.format,
        time_zone=store.time_zone,
        game_workers=game,
        ranking_workers=ranking,
        delivery_workers=delivery,
        partitions=[],
        queues={},
        subscriptions=await subscriptions.rows(store, positions, ends),
        jobs=jobs,
        overdue_seconds=await _overdue(store),
        clock_step_seconds=store.clock.step / 1000,
        backup_age_seconds=await _backup_age(store),
        archive=await _archive(store, jobs),
        servers=await servers(store.connection),
        figures=figures,
    )
    for partition, one in zip(kinds, queues, strict=True):
        if partition.number is None:
            status.queues[partition.name] = one
            continue
        own = [lag for stream, lag in lags if stream == partition.log]
        status.partitions.append(
            PartitionStatus(
                partition=partition.number,
                game_worker=one.game_worker,
                ranking_worker=leases.owner(partition.number, ranking),
                queue_depth=one.queue_depth,
                log_length=ends[partition.log],
                lag=min(own) if min(own) < 0 else max(own),
                dead_letters=one.dead_letters,
                open_games=one.open,
            )
        )
    if any(lag < 0 for _, lag in lags):
        status.warnings.append("the boards show games that a failover lost: run `fivefold rebuild`")
    status.warnings += await warnings_about(store, status)
    return status


async def _queue(
    store: Store, partition: Partition, kind: Queue, worker: str | None
) -> QueueStatus:
    return QueueStatus(
        game_worker=worker,
        queue_depth=await queue.depth(store, partition),
        dead_letters=await dead_letters.count(store, partition),
        open=await kind.open.read(store, partition),
    )


async def _jobs(store: Store) -> list[JobStatus]:
    found: dict[str, JobStatus] = {}
    for service in SERVICES:
        for worker, report in (await reports.read(store, service)).items():
            for name in report.jobs:
                job = found.setdefault(name, JobStatus(name, service, [], None))
                job.workers.append(worker)
                job.stopped = job.stopped or report.stopped.get(name)
    return list(found.values())


async def _archive(store: Store, jobs: list[JobStatus]) -> ArchiveStatus:
    partitions = list(declared.histories(store))
    trouble = None
    backlogs = await all_of(archiver.read_backlog(store, one) for one in partitions)
    progress = [moved for moved, _ in backlogs]
    stops = (job.stopped for job in jobs if job.name == archiver.NAME)
    try:
        await store.archive.check()
    except ArchiveDown as down:
        trouble = str(down)
    return ArchiveStatus(
        url=shown_archive(store.archive.url),
        trouble=trouble,
        stopped=next(filter(None, stops), None),
        archivers=await leases.workers(store, archiver.NAME),
        games=sum(
            moved.streams
            for one, moved in zip(partitions, progress, strict=True)
            if one.number is not None
        ),
        log_entries=sum(moved.log for moved in progress),
        waiting=sum(waiting for _, waiting in backlogs),
    )


async def _backup_age(store: Store) -> float | None:
    at = await store.connection.one(keys.META, "HGET", keys.META, meta.BACKED_UP_AT)
    return max(0, store.clock.now() - int(at)) / 1000 if at else None


async def _overdue(store: Store) -> float:
    firsts = await all_of(schedule.earliest(store, one, 1) for one in declared.queues(store))
    now = store.clock.now()
    return max([0, *((now - at) / 1000 for first in firsts for _, at in first)])
