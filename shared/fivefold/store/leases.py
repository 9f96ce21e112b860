"""The workers of a service, and which partition is whose.

Leases only spare wasted work. Two workers on one partition are harmless: every write is fenced.
"""

import os
import re
import secrets
import socket

from fivefold.store import keys
from fivefold.store.link import Script
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store

HEARTBEAT_SECONDS = 0.5
LEASE_MS = 2500

_HEARTBEAT = Script(__file__, "heartbeat")


def new_name() -> str:
    host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)[:40]
    return f"{host}-{os.getpid()}-{secrets.token_hex(3)}.f{FORMAT}"


def is_old(name: str) -> bool:
    """Whether a process of format 1 made this name. Later ones end theirs with their format."""
    return not re.search(r"\.f\d+$", name)


def owner(partition: int, workers: list[str]) -> str | None:
    return workers[partition % len(workers)] if workers else None


async def renew(store: Store, service: str, worker: str) -> list[str]:
    found = await store.link.run(_HEARTBEAT, [keys.leases(service)], [worker, LEASE_MS])
    return sorted(name.decode() for name in found)


async def leave(store: Store, service: str, worker: str) -> None:
    await store.link.one(keys.leases(service), "ZREM", keys.leases(service), worker)


async def workers(store: Store, service: str) -> list[str]:
    key, now = keys.leases(service), store.clock.now()
    found = await store.link.one(key, "ZRANGE", key, now, now + 2 * LEASE_MS, "BYSCORE")
    return sorted(name.decode() for name in found)
