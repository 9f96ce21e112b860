"""Finds the store that a command's options name."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import rich_click as click
from click.core import ParameterSource

from fivefold.store.opening import Store, StoreSettings, open_store
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import borrow
from fivefold_ops.errors import CannotRun

Options = Mapping[str, Any]

OPERATOR_PATIENCE = 60


def redis_url(options: Options) -> str | None:
    """None for the embedded store. `--data` on the command line beats a URL in a variable."""
    context = click.get_current_context(silent=True)
    source = context.get_parameter_source if context else lambda _: None
    if source("data") == ParameterSource.COMMANDLINE != source("redis_url"):
        return None
    return (options["redis_url"] or "").strip() or None


def names_a_store(options: Options) -> bool:
    return bool(redis_url(options)) or Folder(options["data"]).has_run()


def store_settings(options: Options, url: str) -> StoreSettings:
    folder = Folder(options["data"])
    if options["durability"] == "replicas" and options["wait_replicas"] == 0:
        raise CannotRun("With --durability replicas, leave out --wait-replicas 0.")
    is_embedded = folder.socket_note.exists() and url == folder.url()
    return StoreSettings(
        url=url,
        partitions=options.get("partitions"),
        time_zone=options.get("time_zone"),
        # The embedded store has no port, and so no replica to look out for.
        wait_replicas=0 if is_embedded else options["wait_replicas"],
        durability=options["durability"],
        archive_url=options["archive_url"],
        embedded_archive=folder.archive_url if is_embedded else None,
    )


@asynccontextmanager
async def located(options: Options, *, create: bool = False) -> AsyncIterator[StoreSettings]:
    """An embedded store that is not running is started for as long as this lasts."""
    async with AsyncExitStack() as stack:
        url = redis_url(options) or await stack.enter_async_context(
            borrow(options["data"], options["redis_server"], create)
        )
        yield store_settings(options, url)


@asynccontextmanager
async def operator_store(options: Options, **opening: bool) -> AsyncIterator[Store]:
    """Opens the existing store that the options name. `opening` goes to `open_store`."""
    async with (
        located(options) as settings,
        open_store(settings, create=False, patience=OPERATOR_PATIENCE, **opening) as store,
    ):
        yield store
