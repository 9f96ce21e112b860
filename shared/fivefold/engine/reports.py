"""What each worker says about its jobs, and how an operator waits for them all to catch up."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fivefold.store import keys, leases, meta
from fivefold.store.connection import Script
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_REPORT = Script(__file__, "report")
_LOOK_SECONDS = 0.05
_ABSENT_SECONDS = 15
_MOST_ROUNDS = 8
"""More than the longest chain of jobs that give each other work. A busy site is never idle."""


class Report(NamedTuple):
    jobs: Sequence[str] = ()
    stopped: Mapping[str, str] = {}
    """Why each job that keeps failing does."""
    ticket: int = 0
    """The latest request to catch up that it has met. The other fields are about that."""
    workers: Sequence[str] = ()
    was_busy: bool = False
    has_work_left: bool = False


async def send(store: Store, service: str, worker: str, report: Report) -> int:
    """Stores a worker's report, and gives the latest ticket."""
    names = [keys.reports(service), keys.leases(service), keys.TICKET]
    return int(await store.connection.run(_REPORT, names, [worker, json.dumps(report)]) or 0)


async def read(store: Store, service: str) -> dict[str, Report]:
    """Returns the reports of the service's live workers."""
    key, workers = keys.reports(service), await leases.workers(store, service)
    found = await store.connection.one(key, "HMGET", key, *workers) if workers else []
    stored = zip(workers, found, strict=True)
    return {worker: Report(*json.loads(text or "[]")) for worker, text in stored}


async def until_caught_up(store: Store, services: Sequence[str]) -> None:
    """Asks every worker to catch up, and again for as long as that gives some job more to do."""
    rounds = 0
    while rounds < _MOST_ROUNDS:
        ticket = await meta.write_even_if_full(store.connection, "INCR", keys.TICKET)
        answers, is_same = list[Report](), True
        for service in services:
            found = await _answers(store, service, ticket)
            answers += found.values()
            # A job may have been between two workers.
            is_same &= all(list(one.workers) == list(found) for one in found.values())
        if is_same and not any(one.has_work_left for one in answers):
            rounds += 1
            if not any(one.was_busy for one in answers):
                return


async def _answers(store: Store, service: str, ticket: int) -> dict[str, Report]:
    give_up = time.monotonic() + _ABSENT_SECONDS
    while True:
        if found := await read(store, service):
            if all(one.ticket >= ticket for one in found.values()):
                return found
            give_up = time.monotonic() + _ABSENT_SECONDS
        elif time.monotonic() > give_up:
            raise StoreError(
                f"No {service} worker runs. Run `fivefold up` or `fivefold {service}`."
            )
        await asyncio.sleep(_LOOK_SECONDS)
