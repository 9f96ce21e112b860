"""Brings a store of format 1 to format 2, once no process of format 1 uses it.

Such a process reads the format only at its start, so the number alone would not stop it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

import structlog

from fivefold.runtime.logs import Complaint
from fivefold.store import keys, leases, meta
from fivefold.store.errors import StoreError
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store

Migration = Callable[[Store], Awaitable[None]]
"""It may be interrupted and run again, also beside itself and while people play."""

_TURN_MS = 30_000
_LOOK_SECONDS = 1.0
# After an outage, old processes need a moment to show that they are still there.
_LOOKS_ALONE = 5

log = structlog.get_logger()


async def old_processes(store: Store) -> list[str]:
    """Each as its service and its name. A gateway shows by its channel for answers."""
    running = {
        "gateway": await leases.senders(store),
        "game": await leases.workers(store, "game"),
        "ranking": await leases.workers(store, "ranking"),
    }
    return [f"{kind} {name}" for kind in running for name in running[kind] if leases.is_old(name)]


async def upgrade(store: Store, migrations: Sequence[Migration]) -> None:
    fields = ("format", FORMAT, meta.UPGRADING, 1)
    await meta.write_even_if_full(store.link, "HSET", keys.META, *fields, confirmed=True)
    for migration in migrations:
        await migration(store)
    await store.link.one(keys.META, "HDEL", keys.META, meta.UPGRADING, confirmed=True)
    store.format = FORMAT
    log.info("upgraded the store", format=FORMAT)


async def has_begun(store: Store) -> bool:
    """From then on no process of format 1 can start."""
    return store.format > 1 or int(await store.link.one(keys.META, "HGET", keys.META, "format")) > 1


async def is_alone(store: Store) -> bool:
    """Takes a few seconds to say yes."""
    for look in range(_LOOKS_ALONE):
        await asyncio.sleep(_LOOK_SECONDS if look else 0)
        if await old_processes(store):
            return False
    return True


async def when_alone(store: Store, migrations: Sequence[Migration]) -> None:
    """Returns when the store is upgraded, by this process or another. Needs `identity.watch`."""
    complaint, waited_for = Complaint("cannot upgrade the store; trying again"), ""
    while store.format < FORMAT:
        try:
            if await is_alone(store):
                if store.format < FORMAT and await take_turn(store, keys.UPGRADE_TURN):
                    try:
                        await upgrade(store, migrations)
                    except StoreError:
                        await store.link.one(keys.UPGRADE_TURN, "DEL", keys.UPGRADE_TURN)
                        raise
            elif (old := ", ".join(await old_processes(store))) not in ("", waited_for):
                log.info("the store's upgrade waits", reason=(waited_for := old))
        except Exception as error:
            complaint.make(error, expected=StoreError)
        await asyncio.sleep(_LOOK_SECONDS)


async def take_turn(store: Store, key: str) -> bool:
    """It only spares work: two upgrades at once do no harm."""
    return bool(await meta.write_even_if_full(store.link, "SET", key, 1, "NX", "PX", _TURN_MS))
