"""Carries the feed of changes into the tables, for as long as the mirror runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import structlog

from fivefold.api.changes import Change
from fivefold.api.problems import Refusal
from fivefold.api.views import Page
from fivefold.client import Client
from fivefold.runtime.tasks import both
from fivefold.store.archive import shown_archive
from fivefold_ops.errors import CannotRun
from fivefold_ops.mirror import databases, tables
from fivefold_ops.mirror.databases import Database
from fivefold_ops.mirror.tables import Checkpoint, Overtaken

T = TypeVar("T")

PAGE = 500
_LOOK_SECONDS = 1.0
_PASSING = ("unavailable", "rate_limited", "internal")

log = structlog.get_logger()

InDatabase = Callable[[Callable[[Database], Any]], Awaitable[Any]]


async def copy_once(client: Client, into: str) -> dict[str, int]:
    """Says how many players and games the mirror then has."""
    async with _opened(into) as in_database:
        await _catch_up(client, in_database, await in_database(tables.prepare))
        counts: dict[str, int] = await in_database(tables.count)
        return counts


async def follow(client: Client, into: str) -> None:
    """Once it has reached both the site and the database, it waits out a failure of either."""
    async with _opened(into) as in_database:
        await in_database(tables.prepare)
    await _changes(client, "latest")
    trouble = ""
    while True:
        try:
            async with _opened(into) as in_database:
                at = await _catch_up(client, in_database, await in_database(tables.prepare))
                log.info("the mirror is up to date")
                trouble = ""
                while True:
                    await asyncio.sleep(_LOOK_SECONDS)
                    at = await _catch_up(client, in_database, at)
        except (OSError, Refusal) as error:
            if isinstance(error, Refusal) and error.code not in _PASSING:
                raise
            if trouble != str(error):
                log.warning("the mirror is waiting", reason=(trouble := str(error)))
        await asyncio.sleep(_LOOK_SECONDS)


async def _catch_up(client: Client, in_database: InDatabase, at: Checkpoint) -> Checkpoint:
    reading = at.reading
    while True:
        with suppress(Overtaken):
            changes, after, is_last = await _read(client, at)
            while True:
                write = partial(tables.write, changes=changes, before=at, after=after)
                if is_last:
                    break
                # The site makes the next page while this one is written.
                at = after
                _, (changes, after, is_last) = await both(in_database(write), _read(client, at))
            if after != at:
                await in_database(write)
            await in_database(lambda database: database.tidy())
            if after.reading != reading:
                log.info("the mirror has replaced its rows")
            return after
        at = await in_database(tables.prepare)


async def _read(client: Client, at: Checkpoint) -> tuple[list[Change], Checkpoint, bool]:
    """Returns the next page, the checkpoint after it, and whether it is the last for now."""
    try:
        page = await _changes(client, at.cursor)
    except Refusal as refusal:
        if refusal.code != "history_rewound":
            raise
        log.warning("the site's history is not the one that was mirrored; reading it all again")
        return [], Checkpoint("", at.reading + 1, is_whole=False), False
    is_last = len(page.items) < PAGE
    return page.items, Checkpoint(page.next or "", at.reading, at.is_whole or is_last), is_last


async def _changes(client: Client, cursor: str) -> Page[Change]:
    try:
        return await client.changes(cursor, limit=PAGE)
    except Refusal as refusal:
        if refusal.code == "unauthenticated":
            fault = "refuses that token" if client.token else "is for members"
            raise CannotRun(
                f"The site {fault}. Give --token, with a registered player's or an operator's."
            ) from None
        if refusal.code != "not_found":
            raise
        raise CannotRun(
            "That URL has no feed of changes. Give the address of the site's home page,"
            " and upgrade the site if it lacks /v1/changes."
        ) from None


@asynccontextmanager
async def _opened(into: str) -> AsyncIterator[InDatabase]:
    """Gives a function that works on the database, in a thread of its own."""
    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(1, "mirror") as thread:

        async def run(work: Callable[..., T], *args: object) -> T:
            try:
                return await loop.run_in_executor(thread, work, *args)
            except OSError as error:
                raise OSError(f"Cannot keep a mirror in {shown_archive(into)}: {error}.") from None

        database = await run(databases.connect, into)
        try:
            yield lambda work: run(work, database)
        finally:
            thread.submit(database.close)
