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
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store

Job = Callable[[], Coroutine[Any, Any, None]]
"""The work on one partition or log. It runs until it is cancelled."""

HEARTBEAT_SECONDS = 0.5
LEASE_MS = 2500

_HEARTBEAT = Script(__file__, "heartbeat")

log = structlog.get_logger()


def new_name() -> str:
    host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)[:40]
    return f"{host}-{os.getpid()}-{secrets.token_hex(3)}.f{FORMAT}"


def is_old(name: str) -> bool:
    """Whether a process of format 1 made this name. Later ones end theirs with their format."""
    return not re.search(r"\.f\d+$", name)


def owner(store: Store, job: int, workers: list[str], *, new: bool = False) -> str | None:
    """Jobs are dealt in turn. A worker of format 1 gets no `new` job, nor any once upgraded."""
    if new or store.format > 1:
        workers = [name for name in workers if not is_old(name)]
    return workers[job % len(workers)] if workers else None


async def work(store: Store, service: str, worker: str, jobs: Sequence[Job], old_jobs: int) -> None:
    """Runs this worker's share of the jobs until cancelled. Format 1 has the first `old_jobs`."""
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
                    owners = [owner(store, n, live, new=n >= old_jobs) for n in range(len(jobs))]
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


async def senders(store: Store) -> list[str]:
    """The processes that wait for answers: every gateway, and from format 2 every game worker."""
    prefix = keys.replies_channel("")
    channels = await store.link.one(keys.META, "PUBSUB", "CHANNELS", f"{prefix}*")
    return [channel.decode(errors="replace").removeprefix(prefix) for channel in channels]
