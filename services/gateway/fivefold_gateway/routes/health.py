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
from fivefold.runtime.metrics import REGISTRY, read_socket
from fivefold.runtime.tasks import all_of
from fivefold.status.gauges import gauges
from fivefold.status.reading import read_status
from fivefold.status.report import Status
from fivefold.store import identity
from fivefold.store.errors import StoreError
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http.call import Call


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
    """This site's name, links and languages, and what it has switched on."""
    gateway, branding = request.gateway, request.gateway.settings.branding
    return views.Site(
        name=branding.name,
        links=branding.links,
        languages=list(branding.languages),
        version=__version__,
        time_zone=gateway.store.time_zone,
        captcha=gateway.settings.captcha,
        password_reset=gateway.mailer is not None,
        guests=gateway.access.takes_guests,
        registration=gateway.access.takes_registrations,
        access=gateway.settings.access,
    )


@get("/metrics", media_type="text/plain")
async def metrics(request: Call) -> str:
    """Prometheus metrics of this gateway and the store; under `fivefold up`, of the workers too."""
    gateway, status = request.gateway, None
    with suppress(StoreError, TimeoutError):
        async with asyncio.timeout(2):
            status = await read_status(gateway.store)
    texts = [generate_latest(REGISTRY), generate_latest(_Gauges(gateway, status))]
    if folder := gateway.settings.worker_metrics:
        texts += await all_of(map(read_socket, sorted(folder.glob("*"))))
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
        for name, text, values, label in gauges(self._gateway.store, status):
            family = GaugeMetricFamily(name, text, labels=[label] if label else [])
            for labelled, value in values.items():
                family.add_metric([labelled] if label else [], value)
            yield family


ROUTES = Router("/", route_handlers=[healthz, readyz, site, metrics], tags=["service"])
