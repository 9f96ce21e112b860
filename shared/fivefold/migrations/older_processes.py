"""Finds the processes of an older Fivefold that use a store.

Workers show by their leases, and gateways by their channels for answers. Today's processes have
neither until the store is migrated, so on an older store all that shows is older.
"""

import asyncio

from fivefold.store import keys, leases, meta
from fivefold.store.opening import Store

_SERVICES = ("game", "ranking", "delivery")
_QUIET_LOOKS = 3
_MOST_LOOKS = 12
"""With a look at each heartbeat, a dead process's lease runs out twice over."""


async def wait_until_gone(store: Store) -> list[str]:
    """Gives those that stay. After an outage a live one needs a moment to show, so it looks on."""
    looks = quiet = 0
    while True:
        names = await find(store)
        looks, quiet = looks + 1, 0 if names else quiet + 1
        if quiet == _QUIET_LOOKS or (names and looks >= _MOST_LOOKS):
            return names
        await asyncio.sleep(leases.HEARTBEAT_SECONDS)


async def find(store: Store) -> list[str]:
    await store.clock.set()
    workers = [
        f"{service} worker {name}"
        for service in _SERVICES
        for name in await leases.workers(store, service)
    ]
    senders = await leases.senders(store)
    # Up to format 2 a sender's name does not say which database it uses.
    names = [name for name in senders if "/" not in name]
    if names and not await _may_have_subscribers(store):
        names = []
    # It is read last, since today's processes appear as soon as a migration has finished.
    found = await meta.read(store.connection)
    if found and found.data_format < meta.FORMAT:
        names += [
            name for name in senders if name.startswith(f"{store.connection.address.database}/")
        ]
    else:
        workers = []
    return workers + [f"gateway or game worker {name}" for name in sorted(names)]


async def _may_have_subscribers(store: Store) -> bool:
    """False if the server says that all its subscribers belong to other databases' sites."""
    connection = store.connection
    clients = await connection.ask_node(
        connection.topology.node_of(keys.META), "CLIENT", "LIST", "TYPE", "pubsub"
    )
    # The store's user may lack the right to ask.
    return isinstance(clients, Exception) or b" db=%d " % connection.address.database in clients
