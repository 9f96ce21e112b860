"""`fivefold up`: the store and every service, started in order and stopped in reverse."""

import asyncio
import json
import os
import socket
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import structlog

from fivefold.migrations.running import migrate
from fivefold.runtime.process import run_service
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store, open_store
from fivefold_ops.embedded.server import EmbeddedStore
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import children, output
from fivefold_ops.launcher import bots, services
from fivefold_ops.launcher.forks import Fork, forked
from fivefold_ops.settings import parsers
from fivefold_ops.settings.boards import boards_of
from fivefold_ops.settings.options import variable
from fivefold_ops.settings.store_options import Options, redis_url, store_settings

_DEATHS_BEFORE_READY = 3
_BOT_STOP_SECONDS = 3
_COMPLAINT_SECONDS = 20
_LONGEST_PARENT = 70

log = structlog.get_logger()


def run(given: Options, check: Callable[[Store], None]) -> None:
    """`check` may refuse the store, before any service starts."""
    chosen = {"delivery": given["delivery"], "backup": given["backup_into"], "bot": given["bots"]}
    workers = ["game", "ranking", *(name for name, is_on in chosen.items() if is_on)]
    with services.listen(given) as listener, forked(workers, listener) as forks:
        run_service(_run_all(given, check, listener, forks))


async def _run_all(
    given: Options,
    check: Callable[[Store], None],
    listener: socket.socket,
    forks: Mapping[str, Fork],
) -> None:
    async with AsyncExitStack() as stack:
        url = services.url_of(listener)
        services.gateway_settings(given, url)
        if given["plugins"]:
            boards_of(given)

        embedded = EmbeddedStore(
            given["data"], given["redis_server"], given["max_memory"], given["min_free_disk"]
        )
        if not (store_url := redis_url(given)):
            if given["wait_replicas"]:
                raise CannotRun("The embedded store has no replicas. Leave --wait-replicas out.")
            store_url = await stack.enter_async_context(embedded.supervised())
        opening = open_store(
            store_settings(given, store_url), wait=3, serving=True, allow_older=True
        )
        async with opening as store:
            await services.check_rights(store)
            services.warn_of_weaknesses(store)
            check(store)
            await migrate(store)
            lacks_replicas = any(server.replicas_missing for server in store.servers)
            if memory_is_full := any(server.full for server in store.servers):
                log.warning("the store's memory is full; `fivefold status` says the way out")
            # A store that takes no writes must still start.
            with suppress(StoreError):
                await bots.show(store, given["bots"])

        settings = {
            **given,
            "redis_url": store_url,
            "log_format": "json" if output.wants_json() else given["log_format"],
            "listen_fd": listener.fileno(),
            "worker_metrics": stack.enter_context(_folder_for_sockets()),
        }
        variables = {
            variable(name): parsers.as_text(value)
            for name, value in settings.items()
            if value is not None
        }
        started = [
            await stack.enter_async_context(
                children.service(name, variables, forks.get(name), fds).running()
            )
            for name, fds in (("game", []), ("ranking", []), ("gateway", [listener.fileno()]))
        ]
        reads_only = memory_is_full or lacks_replicas
        await _until_ready(url, started, lambda: reads_only or embedded.guard.disk_is_full)
        if given["delivery"]:
            site = {variable("public_url"): given["public_url"] or url}
            await stack.enter_async_context(
                children.service("delivery", variables | site, forks.get("delivery")).running()
            )
        if given["backup_into"]:
            every = {variable("every"): str(given["backup_every"])}
            await stack.enter_async_context(
                children.service("backup", variables | every, forks.get("backup")).running()
            )
        if given["bots"]:
            # Last, and not waited for. No proxy lies between it and its own gateway.
            bot = children.service(
                "bot", variables | {variable("url"): url, "no_proxy": "*"}, forks.get("bot")
            )
            await stack.enter_async_context(bot.running(_BOT_STOP_SECONDS))
        output.result({"url": url}, f"Fivefold is ready at {url}")
        await asyncio.Event().wait()


def _folder_for_sockets() -> tempfile.TemporaryDirectory[str]:
    """A socket's whole path may have only about 100 bytes."""
    parent = None if len(os.fsencode(tempfile.gettempdir())) < _LONGEST_PARENT else "/tmp"
    return tempfile.TemporaryDirectory(prefix="fivefold-", dir=parent, ignore_cleanup_errors=True)


async def _until_ready(
    url: str, started: list[children.Child], reads_only: Callable[[], bool]
) -> None:
    complain_at = time.monotonic() + _COMPLAINT_SECONDS
    while True:
        for child in started:
            if child.deaths >= _DEATHS_BEFORE_READY:
                raise CannotRun(f"The {child.name} service does not start. See its log above.")
        with suppress(OSError, HTTPException):
            path = "/healthz" if reads_only() else "/readyz"
            status, body = await asyncio.to_thread(_get, url, path)
            if status == HTTPStatus.OK:
                return
            if time.monotonic() > complain_at:
                complain_at += _COMPLAINT_SECONDS
                log.warning("not ready yet", reason=json.loads(body).get("detail"))
        await asyncio.sleep(0.02)


def _get(url: str, path: str) -> tuple[int, bytes]:
    """Asks without httpx, whose transport would take a tenth of a start to import."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=3)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read()
