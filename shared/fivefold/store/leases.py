"""The workers of a service, and which partition is whose.

Leases only spare wasted work. Two workers on one partition are harmless: every write is fenced.
"""

import asyncio
import os
import re
import secrets
import socket
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

import structlog

from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import stop
from fivefold.store import keys
from fivefold.store.errors import StoreError
from fivefold.store.link import Script
from fivefold.store.opening import Store

Job = Callable[[], Coroutine[Any, Any, None]]
"""The work on one partition or log. It runs until it is cancelled."""

HEARTBEAT_SECONDS = 0.5
LEASE_MS = 2500

_HEARTBEAT = Script(__file__, "heartbeat")

log = structlog.get_logger()


def new_name() -> str:
    host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)[:40]
    return f"{host}-{os.getpid()}-{secrets.token_hex(3)}"


def owner(job: int, workers: list[str]) -> str | None:
    """Jobs are dealt in turn."""
    return workers[job % len(workers)] if workers else None


async def work(store: Store, service: str, worker: str, jobs: Sequence[Job]) -> None:
    """Runs this worker's share of the jobs until cancelled."""
    running: dict[int, asyncio.Task[None]] = {}
    share: list[int] | None = None
    complaint = Complaint("cannot renew its lease")
    try:
        async with asyncio.TaskGroup() as tasks:
            while True:
                try:
                    await store.clock.set()
                    live = await renew(store, service, worker)
                    complaint.withdraw()
                except StoreError as error:
                    complaint.make(error)
                else:
                    owners = [owner(n, live) for n in range(len(jobs))]
                    if share != (share := [n for n, one in enumerate(owners) if one == worker]):
                        taken = {"worker": worker, "streams": share, "workers": len(live)}
                        log.info("took its share", of=service, **taken)
                        if lost := [running.pop(n) for n in running.keys() - share]:
                            await stop(*lost)
                        running |= {n: tasks.create_task(jobs[n]()) for n in share - running.keys()}
                await asyncio.sleep(HEARTBEAT_SECONDS)
    finally:
        with suppress(StoreError):
            await leave(store, service, worker)


async def renew(store: Store, service: str, worker: str) -> list[str]:
    found = await store.link.run(_HEARTBEAT, [keys.leases(service)], [worker, LEASE_MS])
    return sorted(name.decode() for name in found)


async def leave(store: Store, service: str, worker: str) -> None:
    await store.link.one(keys.leases(service), "ZREM", keys.leases(service), worker)


async def workers(store: Store, service: str) -> list[str]:
    key, now = keys.leases(service), store.clock.now()
    found = await store.link.one(key, "ZRANGE", key, now, now + 2 * LEASE_MS, "BYSCORE")
    return sorted(name.decode() for name in found)


def new_sender_name(store: Store) -> str:
    """It begins with the database's number, since all databases of a server share its channels."""
    return f"{store.link.address.database}/{new_name()}"


async def senders(store: Store) -> list[str]:
    """The gateways and game workers of every site on this server, which all wait for answers."""
    prefix = keys.replies_channel("")
    channels = await store.link.one(keys.META, "PUBSUB", "CHANNELS", f"{prefix}*")
    return [channel.decode(errors="replace").removeprefix(prefix) for channel in channels]
