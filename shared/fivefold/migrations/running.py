"""Migrates a store. One process does the work, and others that start with it wait."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from fivefold.engine.commit import Conflict
from fivefold.migrations import older_processes
from fivefold.migrations.steps import STEPS
from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import stop
from fivefold.store import keys, meta
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store, newer_format

_LOCK_MS = 3000
_RETRY_SECONDS = 0.25
_PROGRESS_SECONDS = 2

log = structlog.get_logger()


async def migrate(store: Store) -> None:
    """Returns when the store has today's format. Raises `StoreError` if older processes use it."""
    trouble = LogOnce("cannot migrate the store; trying again")
    has_waited = False
    while store.format < FORMAT:
        try:
            if await meta.write_even_if_full(
                store.connection, "SET", keys.MIGRATION_LOCK, 1, "NX", "PX", _LOCK_MS
            ):
                async with _keeping_lock(store):
                    await _migrate(store)
                return
            if not has_waited:
                log.info("waiting for another process to migrate the store")
                has_waited = True
        except (StoreDown, Conflict) as error:
            trouble.warn(error)
        await asyncio.sleep(_RETRY_SECONDS)


async def run_steps(store: Store, since: int) -> None:
    """Runs the steps that data of the format `since` needs."""
    due = [step for step in STEPS if step.format > since]
    for number, step in enumerate(due, 1):
        progress = log.bind(step=f"{number} of {len(due)}", doing=step.name)
        progress.info("migrating the store", done=0)
        done, shown_at = 0, time.monotonic()
        async for count in step.run(store):
            done += count
            if time.monotonic() - shown_at > _PROGRESS_SECONDS:
                progress.info("migrating the store", done=done)
                shown_at = time.monotonic()


async def _migrate(store: Store) -> None:
    connection, found = store.connection, await meta.read(store.connection)
    if not found or found.id != store.id:
        raise StoreError("The store was emptied or replaced before it was migrated. Start again.")
    if found.format > FORMAT:
        raise StoreError(newer_format(found))
    if (since := found.data_format) < FORMAT:
        if names := await older_processes.wait_until_gone(store):
            raise StoreError(
                f"The store has format {since}, and cannot be migrated to format {FORMAT} while an"
                f" older Fivefold uses it. Stop these, and start again: {', '.join(names)}."
            )
        # From here on no older process can start.
        mark = ("format", FORMAT, meta.UPGRADING, since)
        await meta.write_even_if_full(connection, "HSET", keys.META, *mark, confirmed=True)
        await run_steps(store, since)
        await connection.one(keys.META, "HDEL", keys.META, meta.UPGRADING, confirmed=True)
        log.info("migrated the store", format=FORMAT)
    store.format = FORMAT


@asynccontextmanager
async def _keeping_lock(store: Store) -> AsyncIterator[None]:
    """The lock only spares work, since every step is safe to repeat."""
    lock = keys.MIGRATION_LOCK

    async def renew() -> None:
        while True:
            await asyncio.sleep(_LOCK_MS / 4000)
            with suppress(StoreError):
                await meta.write_even_if_full(store.connection, "PEXPIRE", lock, _LOCK_MS)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        await stop(renewing)
        with suppress(StoreError):
            await store.connection.one(lock, "DEL", lock)
