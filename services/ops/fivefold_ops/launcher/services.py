"""Starts one service from its options."""

import asyncio
import os
import resource
import socket
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from typing import TYPE_CHECKING, Any

import structlog

from fivefold import declared
from fivefold.migrations.running import migrate
from fivefold.runtime import metrics
from fivefold.runtime.tasks import stop
from fivefold.site.branding import DEFAULT, Branding
from fivefold.solver.tables import ONE_THREAD
from fivefold.store import anchors, identity, keys
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store, open_store
from fivefold_gateway.settings import GatewaySettings
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings.store_options import Options, redis_url, store_settings

if TYPE_CHECKING:
    from fivefold.mail.postman import Postman

_STORE_WAIT_SECONDS = 15
_BACKLOG = 4096

log = structlog.get_logger()


async def gateway(given: Options) -> None:
    from fivefold_gateway.service import serve

    inherited = given["listen_fd"]
    with socket.socket(fileno=inherited) if inherited else listen(given) as listener:
        url, announced = url_of(listener), bool(inherited)
        settings = gateway_settings(given, url)
        _allow_many_sockets()
        keep_numpy_to_one_thread()

        async def serve_on(store: Store) -> None:
            nonlocal announced
            if not announced:
                output.result({"url": url}, f"The gateway listens at {url}")
                announced = True
            with listener.dup() as own:
                await serve(store, settings, own)

        await _keep_serving(given, serve_on)


async def worker(
    name: str, running: Callable[[Store], AbstractAsyncContextManager[object]], given: Options
) -> None:
    async def serve_on(store: Store) -> None:
        with probes(given):
            async with running(store):
                await asyncio.Event().wait()

    folder = given["worker_metrics"]
    reporting = asyncio.create_task(metrics.serve_on_socket(folder / name)) if folder else None
    try:
        await _keep_serving(given, serve_on)
    finally:
        if reporting:
            reporting.cancel()


async def _keep_serving(
    given: Options, serve: Callable[[Store], Coroutine[Any, Any, None]]
) -> None:
    """Serves, and begins again after a restore, so that nothing cached before it is served."""
    while True:
        async with service_store(given) as store:
            await check_rights(store)
            tags = declared.source_tags(store)
            anchoring = asyncio.create_task(anchors.ensure(store.connection, tags))
            tasks = [asyncio.create_task(identity.watch(store))]
            try:
                tasks.append(asyncio.create_task(serve(store)))
                for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                    ended.result()
            finally:
                await stop(anchoring, *tasks)


async def check_rights(store: Store) -> None:
    """Checks the right to publish. A new ACL user lacks it, and no command would be answered."""
    with suppress(StoreDown):
        await store.connection.one(keys.META, "PUBLISH", keys.replies_channel("nobody"), "")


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
async def service_store(given: Options, *, for_bots: bool = False) -> AsyncIterator[Store]:
    url = redis_url(given) or Folder(given["data"]).running_url() or given["redis_url"]
    if not url:
        raise CannotRun("Give --redis-url, or the --data folder of a running `fivefold up`.")
    # `fivefold up` has created the store, and has warned.
    alone = not given.get("worker_metrics")
    settings = store_settings(given, url)
    opening = open_store(
        settings,
        create=alone,
        wait=_STORE_WAIT_SECONDS,
        check_archive=not for_bots,
        serving=True,
        allow_older=True,
    )
    async with opening as store:
        if alone and not for_bots:
            warn_of_weaknesses(store)
        await migrate(store)
        yield store


def warn_of_weaknesses(store: Store) -> None:
    for server in store.servers:
        for weakness in server.weaknesses(store.durability):
            log.warning("the store is not durable", server=server.address, reason=weakness)
        if server.replicas < store.connection.fixed_replicas:
            log.warning(
                "too few replicas for --wait-replicas; no command will be answered",
                server=server.address,
                replicas=server.replicas,
            )


def branding(given: Options) -> Branding:
    if not given["site"]:
        return DEFAULT
    from fivefold_ops.site import folder

    return folder.branding(given["site"])


def postman(given: Options) -> "Postman | None":
    own = branding(given)
    if not given["smtp_url"]:
        return None
    from fivefold.mail.postman import Postman

    _check_smtp_url(given)
    if not given["public_url"]:
        log.warning("no mail is sent from here, since its links need --public-url")
        return None
    return Postman(given["smtp_url"], given["mail_from"], given["public_url"], own)


def _check_smtp_url(given: Options) -> None:
    if smtp_url := given["smtp_url"]:
        from fivefold.mail import smtp

        try:
            smtp.parse(smtp_url)
        except ValueError as error:
            raise CannotRun(f"Cannot read --smtp-url. {error}") from None


def gateway_settings(given: Options, url: str) -> GatewaySettings:
    _check_smtp_url(given)
    if bool(given["oidc_issuer"]) != bool(given["oidc_audience"]):
        raise CannotRun("Give --oidc-issuer and --oidc-audience together, or neither.")
    same = ["rate_limits", "captcha", "max_in_flight", "max_watches", "send_timeout"]
    same += ["smtp_url", "mail_from", "guests", "registration", "access"]
    return GatewaySettings(
        public_url=given["public_url"] or url,
        tables=Folder(given["data"]).tables,
        branding=branding(given),
        rates=given["rates"] or {},
        trusted_proxies=given["trusted_proxies"] or (),
        cors_origins=given["cors_origins"] or (),
        oidc_issuer=given["oidc_issuer"],
        oidc_audience=given["oidc_audience"],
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
    """Stops NumPy from starting a thread for each core, which the solver would never use."""
    os.environ.update(ONE_THREAD)


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
