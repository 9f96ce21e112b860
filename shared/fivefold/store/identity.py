"""Makes sure that the store behind the URL is still the one that was opened."""

import asyncio
from contextlib import suppress

import structlog

from fivefold.store import anchors, keys, meta
from fivefold.store.errors import Damaged, StoreDown, StoreError
from fivefold.store.meta import Meta, epoch_of
from fivefold.store.opening import Store, newer_format

_BARRED_SECONDS = 0.25
_MISSED_MS = 1500
_EMPTIED = (
    "The store has lost its data: its server was emptied or replaced."
    " Its operator must restore a backup."
)

log = structlog.get_logger()


async def check(store: Store) -> None:
    """Raises `StoreDown` if it is not, and bars the connection until a later check passes."""
    if not store.restoring:
        await _look(store)
    if store.connection.barred:
        raise StoreDown(store.connection.barred, explained=True)


async def watch(store: Store) -> None:
    """Checks as calls come, until a backup has been restored. The caller then opens it anew."""
    opened_at, checks = store.clock.store_now(), store.connection.checks
    while True:
        with checks.checking(), suppress(StoreError):
            found = await _look(store)
            if found and epoch_of(found.epochs) > max(opened_at, epoch_of(store.epochs)):
                log.info("the store has been restored; opening it again")
                return
            if not found:
                # So that a service which restarts does not begin a new store here.
                await store.connection.peek(
                    keys.MISSED, "SET", keys.MISSED, store.id, "PX", _MISSED_MS
                )
        if store.connection.barred:
            await asyncio.sleep(_BARRED_SECONDS)
        else:
            await checks.wanted.wait()


async def _look(store: Store) -> Meta | None:
    try:
        found = await meta.read(store.connection)
        reason = await _difference(store, found)
    except Damaged as damage:
        found, reason = None, str(damage)
    if reason and reason != store.connection.barred:
        log.error("this is not the store that was opened; refusing all requests", reason=reason)
    elif store.connection.barred and not reason:
        log.info("the store is back")
    store.connection.barred = reason
    return found


async def _difference(store: Store, found: Meta | None) -> str:
    if not found:
        return _EMPTIED
    if meta.RESTORING in found.flags:
        return "A backup is being restored into the store."
    if (found.id, found.epochs) != (store.id, store.epochs) or found.data_format < store.format:
        return "Another store, or another copy of this one, is now at the store's address."
    if found.format > meta.FORMAT:
        return newer_format(found)
    return anchors.MISSING if await anchors.any_missing(store.connection, found) else ""
