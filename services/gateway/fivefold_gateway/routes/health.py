"""Health, readiness, metrics, and what this site has switched on."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from litestar import Router, get
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fivefold import __version__
from fivefold.api import views
from fivefold.runtime.metrics import REGISTRY
from fivefold.status import Status, read_status
from fivefold.store import identity
from fivefold.store.errors import StoreError
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http.call import Call

_PARTITION_GAUGES = {
    "queue_depth": ("fivefold_queue_depth", "Commands waiting."),
    "lag": ("fivefold_projection_lag", "Log entries not yet projected."),
    "dead_letters": ("fivefold_dead_letters", "Dead letters kept."),
    "open_games": ("fivefold_open_games", "Games that have not ended."),
}
_RECEIVER_GAUGES = {
    "waiting": "Messages still to be sent.",
    "failed": "Those that had all tries.",
    "failing_seconds": "For how long every try has failed.",
    "paused": "1 while deliveries wait since a restore.",
    "disabled": "1 if the webhook has answered 410.",
}
_SERVER_GAUGES = {
    "used_memory": ("fivefold_store_memory_bytes", "The store's used_memory."),
    "max_memory": ("fivefold_store_memory_limit_bytes", "The store's maxmemory, or 0."),
    "replicas": ("fivefold_store_replicas", "Replicas connected to a primary."),
    "replicas_missing": ("fivefold_store_replicas_missing", "Replicas that play waits for."),
    "rewrite_failed": ("fivefold_store_rewrite_failed", "1 if its last rewrite failed."),
}


@get("/healthz")
async def healthz() -> views.Health:
    """200 while this process runs."""
    return views.Health("ok")


@get("/readyz")
async def readyz(request: Call) -> views.Health:
    """200 only when a command would be answered: it sends one through every partition."""
    await identity.check(request.gateway.store)
    await request.gateway.dispatcher.probe()
    return views.Health("ready")


@get("/v1/site")
async def site(request: Call) -> views.Site:
    """What this installation has switched on."""
    gateway = request.gateway
    mails = gateway.mailer is not None
    return views.Site(__version__, gateway.store.time_zone, gateway.settings.captcha, mails)


@get("/metrics", media_type="text/plain")
async def metrics(request: Call) -> str:
    """Prometheus metrics of this gateway and the store; under `fivefold up`, of the workers too."""
    gateway, status = request.gateway, None
    with suppress(StoreError, TimeoutError):
        async with asyncio.timeout(2):
            status = await read_status(gateway.store)
    texts = [generate_latest(REGISTRY), generate_latest(_Gauges(gateway, status))]
    if folder := gateway.settings.worker_metrics:
        texts += [path.read_bytes() for path in sorted(folder.glob("*.prom"))]
    return b"".join(texts).decode()


class _Gauges(Collector):
    def __init__(self, gateway: Gateway, status: Status | None) -> None:
        self._gateway = gateway
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status, followers = self._status, sum(one.followers for one in self._gateway.hub.topics)
        yield GaugeMetricFamily("fivefold_gateway_subscribers", "Open subscriptions.", followers)
        up = status is not None and not any(server.is_replica for server in status.servers)
        yield GaugeMetricFamily("fivefold_store_up", "1 if the store's primaries answer.", up)
        if status is None:
            return
        durability = self._gateway.store.durability
        durable = not any(server.weaknesses(durability) for server in status.servers)
        yield GaugeMetricFamily("fivefold_store_durable", "0 if it could lose a move.", durable)
        workers = GaugeMetricFamily("fivefold_workers", "Live workers.", labels=["service"])
        workers.add_metric(["game"], len(status.game_workers))
        workers.add_metric(["ranking"], len(status.ranking_workers))
        workers.add_metric(["archiver"], len(status.archive.archivers))
        workers.add_metric(["delivery"], len(status.delivery_workers))
        yield workers
        for field, text in _RECEIVER_GAUGES.items():
            family = GaugeMetricFamily(f"fivefold_deliveries_{field}", text, labels=["receiver"])
            for receiver in status.receivers:
                family.add_metric([receiver.id], getattr(receiver, field))
            yield family
        for field, (name, text) in _PARTITION_GAUGES.items():
            family = GaugeMetricFamily(name, text, labels=["partition"])
            for partition in status.partitions:
                family.add_metric([str(partition.partition)], getattr(partition, field))
            for label in ("invitations", "pools", "tournaments"):
                if hasattr(queue := getattr(status, label), field):
                    family.add_metric([label], getattr(queue, field))
            yield family
        opened, overdue = status.invitations.open, status.overdue_seconds
        yield GaugeMetricFamily("fivefold_open_invitations", "Links that can be taken.", opened)
        yield GaugeMetricFamily("fivefold_waiting_players", "In all pools.", status.pools.open)
        yield GaugeMetricFamily("fivefold_tournament_games", "In play.", status.tournaments.open)
        yield GaugeMetricFamily("fivefold_schedule_overdue_seconds", "Its oldest delay.", overdue)
        yield GaugeMetricFamily("fivefold_actions", "Entries in the record.", status.actions)
        lag = GaugeMetricFamily("fivefold_subscription_lag", "Entries to take in.", labels=["name"])
        stopped = GaugeMetricFamily(
            "fivefold_subscription_stopped", "1 if it cannot go on.", labels=["name"]
        )
        archive = status.archive
        stops = {"archiver": None} | {job.name: job.stopped for job in status.jobs}
        for one in status.subscriptions:
            lag.add_metric([one.name], one.lag)
            stops[one.name] = one.stopped or stops.get(one.name)
        for name, reason in stops.items():
            stopped.add_metric([name], reason is not None)
        yield from (lag, stopped)
        yield GaugeMetricFamily("fivefold_archived_games", "Games out of Redis.", archive.games)
        yield GaugeMetricFamily(
            "fivefold_archive_waiting", "Log entries in Redis.", archive.waiting
        )
        yield GaugeMetricFamily(
            "fivefold_archive_up", "0 if it is unreadable.", not archive.trouble
        )
        for field, (name, text) in _SERVER_GAUGES.items():
            family = GaugeMetricFamily(name, text, labels=["server"])
            for server in status.servers:
                # A socket's path says where the data folder is, and this route is public.
                label = "local" if server.address.startswith("/") else server.address
                family.add_metric([label], getattr(server, field))
            yield family


ROUTES = Router("/", route_handlers=[healthz, readyz, site, metrics], tags=["service"])
