"""The workers of a service, and which partition is whose.

Leases only spare wasted work. Two workers on one partition are harmless: every write is fenced.
"""

import os
import re
import secrets
import socket

from fivefold.store import keys
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import text

HEARTBEAT_SECONDS = 0.5
LEASE_MS = 2500

_HEARTBEAT = Script(__file__, "heartbeat")


def new_name() -> str:
    host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)[:40]
    return f"{host}-{os.getpid()}-{secrets.token_hex(3)}"


def owner(slot: int, workers: list[str]) -> str | None:
    """Slots are dealt in turn."""
    return workers[slot % len(workers)] if workers else None


async def renew(store: Store, service: str, worker: str) -> list[str]:
    found = await store.connection.run(_HEARTBEAT, [keys.leases(service)], [worker, LEASE_MS])
    return sorted(name.decode() for name in found)


async def leave(store: Store, service: str, worker: str) -> None:
    await store.connection.one(keys.leases(service), "ZREM", keys.leases(service), worker)


async def workers(store: Store, service: str) -> list[str]:
    key, now = keys.leases(service), store.clock.store_now()
    found = await store.connection.one(key, "ZRANGE", key, now, now + 2 * LEASE_MS, "BYSCORE")
    return sorted(name.decode() for name in found)


def new_sender_name(store: Store) -> str:
    """Makes a name that begins with the database's number, since databases share their channels."""
    return f"{store.connection.address.database}/{new_name()}"


async def senders(store: Store) -> list[str]:
    """The gateways and game workers of every site on this server, which all wait for answers."""
    prefix = keys.replies_channel("")
    channels = await store.connection.one(keys.META, "PUBSUB", "CHANNELS", f"{prefix}*")
    return [text(channel).removeprefix(prefix) for channel in channels]
