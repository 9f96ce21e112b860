"""Prometheus metrics that are cheap enough to update for every command."""

import asyncio
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import (
    CollectorRegistry,
    ProcessCollector,
    make_wsgi_app,
    start_http_server,
    write_to_textfile,
)
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

REGISTRY = CollectorRegistry()

_PROCESS = ProcessCollector(registry=REGISTRY)
_STUCK_SECONDS = 2.0
_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)


class Tally(Collector):
    """A counter with one label, and none of the locking that threads would need."""

    def __init__(self, name: str, text: str, label: str, expected: tuple[str, ...] = ()) -> None:
        self.counts = defaultdict(int, dict.fromkeys(expected, 0))
        self._name, self._text, self._label = name, text, label
        REGISTRY.register(self)

    def collect(self) -> Iterator[Metric]:
        family = CounterMetricFamily(self._name, self._text, labels=[self._label])
        for value, count in list(self.counts.items()):
            family.add_metric([value], count)
        yield family


class Seconds(Collector):
    """A histogram of durations, likewise."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._counts = [0] * (len(_BOUNDS) + 1)
        self._sum = 0.0
        REGISTRY.register(self)

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(_BOUNDS, seconds)] += 1
        self._sum += seconds

    def collect(self) -> Iterator[Metric]:
        buckets = list(zip([*map(str, _BOUNDS), "+Inf"], accumulate(self._counts), strict=True))
        yield HistogramMetricFamily(self._name, self._text, buckets, self._sum)


@contextmanager
def serving(host: str, port: int, patience: float = _STUCK_SECONDS) -> Iterator[None]:
    """A worker's /metrics, and a /healthz that fails while its event loop is stuck."""
    loop, scrape = asyncio.get_running_loop(), make_wsgi_app(REGISTRY)

    def answer(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] != "/healthz":
            scraped: Iterable[bytes] = scrape(request, start)
            return scraped
        turned = threading.Event()
        loop.call_soon_threadsafe(turned.set)
        healthy = turned.wait(patience)
        start("200 OK" if healthy else "503 Stuck", [("Content-Type", "application/json")])
        return [b'{"status":"ok"}' if healthy else b'{"status":"stuck"}']

    server, _thread = start_http_server(port, host.strip().strip("[]"), REGISTRY)
    server.set_app(answer)
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


async def keep_file(path: Path) -> None:
    """Under `fivefold up`, workers leave their metrics in files for the gateway to serve."""
    # The gateway's own have the same names, and one page cannot hold a series twice.
    REGISTRY.unregister(_PROCESS)
    while True:
        with suppress(OSError):
            write_to_textfile(str(path), REGISTRY)
        await asyncio.sleep(1)
