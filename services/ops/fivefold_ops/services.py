"""Starts one service from its options."""

import asyncio
import os
import resource
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress

import structlog

from fivefold.runtime import metrics
from fivefold.solver.tables import ONE_THREAD
from fivefold.store.opening import Store, open_store
from fivefold_gateway.settings import GatewaySettings
from fivefold_ops import output
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.failure import CannotRun
from fivefold_ops.finding import Options, redis_url, store_settings

_STORE_WAIT_SECONDS = 15
_BACKLOG = 4096

log = structlog.get_logger()


async def gateway(given: Options) -> None:
    from fivefold_gateway.service import serve

    inherited = given["listen_fd"]
    with socket.socket(fileno=inherited) if inherited else listen(given) as listener:
        url = url_of(listener)
        settings = gateway_settings(given, url)
        _allow_many_sockets()
        keep_numpy_to_one_thread()
        async with service_store(given) as store:
            if not inherited:
                output.result({"url": url}, f"The gateway listens at {url}")
            await serve(store, settings, listener)


async def worker(name: str, serve: Callable[[Store], Awaitable[None]], given: Options) -> None:
    async with service_store(given) as store:
        with probes(given):
            async with asyncio.TaskGroup() as tasks:
                if folder := given["worker_metrics"]:
                    tasks.create_task(metrics.keep_file(folder / f"{name}.prom"))
                await serve(store)


@contextmanager
def probes(given: Options) -> Iterator[None]:
    """Enter it once the store is open, so that a service with a wrong URL never looks healthy."""
    with ExitStack() as stack:
        if port := given["metrics_port"]:
            host = given["metrics_host"]
            try:
                stack.enter_context(metrics.serving(host, port))
            except OSError as error:
                raise CannotRun(
                    f"Cannot serve metrics on {host}:{port}: {error.strerror}."
                ) from None
        yield


@asynccontextmanager
async def service_store(given: Options, *, warn: bool = True) -> AsyncIterator[Store]:
    url = redis_url(given) or Folder(given["data"]).running_url() or given["redis_url"]
    if not url:
        raise CannotRun("Give --redis-url, or the --data folder of a running `fivefold up`.")
    async with open_store(store_settings(given, url), wait=_STORE_WAIT_SECONDS) as store:
        # Under `fivefold up`, it has warned already.
        if warn and not given.get("worker_metrics"):
            warn_of_weaknesses(store)
        yield store


def warn_of_weaknesses(store: Store) -> None:
    for server in store.servers:
        for weakness in server.weaknesses():
            log.warning("the store is not durable", server=server.address, reason=weakness)
        if server.replicas < store.link.replicas:
            log.warning(
                "too few replicas for --wait-replicas; no command will be answered",
                server=server.address,
                replicas=server.replicas,
            )


def gateway_settings(given: Options, url: str) -> GatewaySettings:
    if smtp_url := given["smtp_url"]:
        from fivefold_gateway.accounts import smtp

        try:
            smtp.parse(smtp_url)
        except ValueError as error:
            raise CannotRun(f"Cannot read --smtp-url. {error}") from None
    same = ("rate_limits", "captcha", "max_in_flight", "send_timeout", "smtp_url", "mail_from")
    return GatewaySettings(
        public_url=given["public_url"] or url,
        tables=Folder(given["data"]).tables,
        rates=given["rates"] or {},
        trusted_proxies=given["trusted_proxies"] or (),
        cors_origins=given["cors_origins"] or (),
        worker_metrics=given.get("worker_metrics"),
        **{name: given[name] for name in same},
    )


def listen(given: Options) -> socket.socket:
    host, port = given["host"].strip().strip("[]"), given["port"]
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        raise CannotRun(
            f"Cannot listen on {host}:{port}: {error}. Pick another --host or --port."
        ) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def keep_numpy_to_one_thread() -> None:
    """On import it would start a thread for each core, for routines that the solver never calls."""
    os.environ.update(ONE_THREAD)


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
