"""A service's Prometheus metrics, and the ways in which they are served."""

import asyncio
import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import (
    CollectorRegistry,
    Counter,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
    make_wsgi_app,
    start_http_server,
)
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

disable_created_metrics()  # type: ignore[no-untyped-call]

REGISTRY = CollectorRegistry()

_PROCESS = ProcessCollector(registry=REGISTRY)
_STUCK_SECONDS = 2.0
_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0)


def counter(name: str, text: str, label: str, expected: tuple[str, ...] = ()) -> Counter:
    """The `expected` values show from the start, so that a rate can see their first rise."""
    made = Counter(name, text, [label], registry=REGISTRY)
    for value in expected:
        made.labels(value)
    return made


class Histogram(Collector):
    """A histogram of seconds. The library's own takes two locks and a search for each value."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._counts, self._sum = [0] * (len(_BOUNDS) + 1), 0.0
        REGISTRY.register(self)

    def observe(self, *durations: float) -> None:
        for seconds in durations:
            self._counts[bisect_left(_BOUNDS, seconds)] += 1
        self._sum += sum(durations)

    def collect(self) -> Iterator[HistogramMetricFamily]:
        buckets = list(zip([*map(str, _BOUNDS), "+Inf"], accumulate(self._counts), strict=True))
        yield HistogramMetricFamily(self._name, self._text, buckets, self._sum)


def count(counted: Counter, values: list[str]) -> None:
    """Counts a batch with one update for each distinct value, since each takes two locks."""
    for value in set(values):
        counted.labels(value).inc(values.count(value))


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


async def serve_on_socket(path: Path) -> None:
    """Under `fivefold up`, workers hand their metrics to the gateway, which serves them."""

    def answer(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(generate_latest(REGISTRY))
        writer.close()

    # The gateway's own have the same names, and one page cannot hold a series twice.
    REGISTRY.unregister(_PROCESS)
    with closing(await asyncio.start_unix_server(answer, path)):
        await asyncio.Event().wait()


async def read_socket(path: Path) -> bytes:
    """Returns a worker's metrics, or nothing if it is dead or stuck."""
    with suppress(OSError):
        async with asyncio.timeout(_STUCK_SECONDS):
            reader, writer = await asyncio.open_unix_connection(path)
            with closing(writer):
                return await reader.read()
    return b""
