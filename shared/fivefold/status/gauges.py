"""A status as gauges."""

import math
from collections.abc import Iterator

from fivefold import declared
from fivefold.engine import archiver
from fivefold.features.declaration import Gauge
from fivefold.status.report import Status
from fivefold.store.opening import Store

_PARTITION_GAUGES = {
    "queue_depth": ("fivefold_queue_depth", "Commands that wait for a game worker."),
    "lag": ("fivefold_projection_lag", "Log entries not yet projected."),
    "dead_letters": ("fivefold_dead_letters", "Commands that could not be read or handled."),
}
_SERVER_GAUGES = {
    "used_memory": ("fivefold_store_memory_bytes", "The store's used_memory."),
    "max_memory": ("fivefold_store_memory_limit_bytes", "The store's maxmemory, or 0."),
    "replicas": ("fivefold_store_replicas", "Replicas connected to a primary."),
    "replicas_missing": ("fivefold_store_replicas_missing", "Replicas that play waits for."),
    "rewrite_failed": ("fivefold_store_rewrite_failed", "1 if its file could not be rewritten."),
}


def gauges(store: Store, status: Status) -> Iterator[Gauge]:
    archive, overdue = status.archive, status.overdue_seconds
    durable = not any(server.weaknesses(store.durability) for server in status.servers)
    backup_age = math.inf if status.backup_age_seconds is None else status.backup_age_seconds
    for name, text, value in (
        ("store_durable", "0 if the store's settings could lose an acknowledged move.", durable),
        ("schedule_overdue_seconds", "How late the oldest due expiry or clock is.", overdue),
        ("clock_step_seconds", "A doubtful step of the store's clock.", status.clock_step_seconds),
        ("backup_age_seconds", "The age of the last good backup, or +Inf.", backup_age),
        ("archived_games", "Games that have moved to the archive.", archive.games),
        ("archive_waiting", "Log entries that are still in Redis.", archive.waiting),
        ("archive_up", "0 if this gateway cannot read the archive.", not archive.trouble),
    ):
        yield Gauge(f"fivefold_{name}", text, {"": value})
    workers = {
        "game": len(status.game_workers),
        "ranking": len(status.ranking_workers),
        "archiver": len(archive.archivers),
        "delivery": len(status.delivery_workers),
    }
    yield Gauge("fivefold_workers", "Workers that hold a lease.", workers, "service")
    yield from _of_partitions(store, status)
    yield from _of_subscriptions(status)
    yield from (gauge for figures in status.figures for gauge in figures.gauges)
    # A socket's path says where the data folder is, and the metrics are public.
    named = {"local" if one.address.startswith("/") else one.address: one for one in status.servers}
    for field, (name, text) in _SERVER_GAUGES.items():
        yield Gauge(name, text, {at: getattr(one, field) for at, one in named.items()}, "server")


def _of_partitions(store: Store, status: Status) -> Iterator[Gauge]:
    numbered = {str(one.partition): one for one in status.partitions}
    for field, (name, text) in _PARTITION_GAUGES.items():
        rows = (numbered | status.queues).items()
        yield Gauge(
            name,
            text,
            {at: getattr(one, field) for at, one in rows if hasattr(one, field)},
            "partition",
        )
    for partition, kind in declared.queues(store).items():
        if partition.number is None:
            yield Gauge(kind.open.gauge, kind.open.help, {"": status.queues[partition.name].open})
        elif partition.number == 0:
            counts = {at: one.open_games for at, one in numbered.items()}
            yield Gauge(kind.open.gauge, kind.open.help, counts, "partition")


def _of_subscriptions(status: Status) -> Iterator[Gauge]:
    lags = {one.name: one.lag for one in status.subscriptions}
    yield Gauge("fivefold_subscription_lag", "Log entries that it has not taken in.", lags, "name")
    stops = {archiver.NAME: False} | {job.name: job.stopped is not None for job in status.jobs}
    for one in status.subscriptions:
        stops[one.name] = bool(one.stopped or stops.get(one.name))
    yield Gauge("fivefold_subscription_stopped", "1 if this job cannot go on.", stops, "name")
