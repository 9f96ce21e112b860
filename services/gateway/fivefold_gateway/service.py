"""Builds the gateway service."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import formatdate
from functools import lru_cache, partial

import structlog
import uvicorn
from uvicorn.server import ServerState

from fivefold.store.clock import Clock
from fivefold.store.opening import Store
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http.app import build_app
from fivefold_gateway.http.protocol import IDLE_SECONDS, http_protocol
from fivefold_gateway.settings import GatewaySettings
from fivefold_gateway.ws.upgrade import take_over

BACKLOG = 4096

_DRAIN_SECONDS = 3

log = structlog.get_logger()


class _State(ServerState):
    """Gives `Date` the domain's time, since clients count a turn's clock down by it."""

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock = clock

    @property
    def default_headers(self) -> list[tuple[bytes, bytes]]:
        return _headers_at(self._clock.now() // 1000)

    @default_headers.setter
    def default_headers(self, _: list[tuple[bytes, bytes]]) -> None:
        pass


@lru_cache(1)
def _headers_at(second: int) -> list[tuple[bytes, bytes]]:
    return [(b"date", formatdate(second, usegmt=True).encode())]


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, clock: Clock) -> None:
        super().__init__(config)
        self.server_state = _State(clock)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, to set `Date` and to see whether to stop."""
        await self.stopping.wait()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the process's own handlers, which cancel `serve`."""
        yield


async def serve(store: Store, settings: GatewaySettings, listener: socket.socket) -> None:
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Connections inherit it: the kernel drops a subscriber that takes nothing for this long.
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, settings.send_timeout * 1000
        )
    gateway = Gateway(store, settings)
    config = uvicorn.Config(
        build_app(gateway),
        http=http_protocol(partial(take_over, gateway), gateway.budget, settings.trusted_proxies),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=list(settings.trusted_proxies),
        backlog=BACKLOG,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = _Server(config, store.clock)
    background = asyncio.create_task(gateway.run())
    serving = asyncio.create_task(server.serve([listener]))
    budget = {f"max_{name}": most for name, most in gateway.budget.most.items()}
    log.info("listening", url=settings.public_url, **budget)
    try:
        done, _ = await asyncio.wait([background, serving], return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        await gateway.dispatcher.drain(_DRAIN_SECONDS)
        for end in list(gateway.streams):
            end()
        server.stopping.set()
        await asyncio.wait([serving], timeout=_DRAIN_SECONDS + 1)
        background.cancel()
        await asyncio.wait([background])
