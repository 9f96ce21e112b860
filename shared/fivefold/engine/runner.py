"""Runs a worker's share of its service's jobs, under leases."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

import structlog

from fivefold.engine import reports
from fivefold.engine.feed import Feed
from fivefold.engine.job import Job, Progress, Running
from fivefold.engine.reports import Report
from fivefold.runtime.tasks import all_of, stop
from fivefold.runtime.text import encodable
from fivefold.runtime.ticks import until_tick
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_ALONE_SECONDS = 1.0
"""The heartbeat of a worker that has nobody to take over from."""
_WAITED_FOR_SECONDS = 5

log = structlog.get_logger()


class Runner:
    """Runs a service's jobs. It asks `declared` at each heartbeat, as some come and go."""

    def __init__(
        self,
        store: Store,
        service: str,
        feed: Feed,
        declared: Callable[[], Awaitable[Sequence[Job]]],
        name: str = "",
    ) -> None:
        self.name = name or leases.new_name()
        self.declared = declared
        self.running: dict[tuple[str, str], Running] = {}
        self._store = store
        self._service = service
        self._feed = feed
        self._tasks = asyncio.TaskGroup()
        self._task_of: dict[Running, asyncio.Task[None]] = {}
        self._workers: dict[str, list[str]] = {}
        self._busy_steps: dict[Running, int] = {}
        self._heartbeat = Running(Job("leases", self._beat, sweep=_ALONE_SECONDS))
        self._answering = Running(Job("status --wait", self._answer, sweep=3600))
        self._asked = 0
        self._waited_for_until = 0.0
        self._answered = Report()

    @asynccontextmanager
    async def started(self) -> AsyncIterator["Runner"]:
        try:
            async with self._tasks as tasks:
                parts = (self._feed, self._heartbeat, self._answering)
                own = [tasks.create_task(part.run()) for part in parts]
                try:
                    yield self
                finally:
                    await stop(*own)
                    await stop(*self._task_of.values())
        finally:
            with suppress(StoreError):
                await all_of(leases.leave(self._store, one, self.name) for one in self._workers)

    async def beat(self) -> None:
        """Renews its leases and takes its share of the jobs now."""
        await self._heartbeat.catch_up()

    async def catch_up(self) -> bool:
        """Has every job do what it can with what is stored now.

        Returns whether any has been busy since the last call, since that may give another work.
        """
        await self.beat()
        self._feed.doubts += 1
        jobs = list(self.running.values())
        await all_of(one.catch_up() for one in jobs)
        before, self._busy_steps = self._busy_steps, {one: one.busy_steps for one in jobs}
        return self._busy_steps != before

    async def _answer(self) -> Progress:
        if self._answered.ticket != (ticket := self._asked):
            workers = self._workers.get(self._service, [])
            was_busy = await self.catch_up()
            self._answered = Report(
                ticket=ticket,
                workers=workers,
                was_busy=was_busy,
                has_work_left=any(one.has_work_left for one in self.running.values()),
            )
            self._heartbeat.wake()
        return Progress()

    async def _beat(self) -> Progress:
        store, jobs = self._store, await self.declared()
        await store.clock.set()
        await store.clock.share()
        names = list({self._service, *(job.lease for job in jobs if job.lease)})
        live = await all_of(leases.renew(store, lease, self.name) for lease in names)
        self._workers = dict(zip(names, live, strict=True))
        await self._take_share([job for job in jobs if self._owner_of(job) == self.name])
        self._asked = await reports.send(store, self._service, self.name, self._report())
        if self._asked != self._answered.ticket:
            self._waited_for_until = time.monotonic() + _WAITED_FOR_SECONDS
            self._answering.wake()
        if time.monotonic() < self._waited_for_until or len(self._workers[self._service]) > 1:
            return Progress(again_in=until_tick(leases.HEARTBEAT_SECONDS))
        return Progress()

    def _owner_of(self, job: Job) -> str | None:
        return leases.owner(job.slot, self._workers[job.lease or self._service])

    async def _take_share(self, jobs: list[Job]) -> None:
        share = {(job.name, job.part): job for job in jobs}
        if share.keys() == self.running.keys():
            return
        workers = len(self._workers[self._service])
        slots = sorted({job.slot for job in jobs if not job.lease})
        log.info("took its share", worker=self.name, jobs=len(share), slots=slots, workers=workers)
        lost = [self.running.pop(key) for key in self.running.keys() - share.keys()]
        await stop(*map(self._task_of.pop, lost))
        for key in share.keys() - self.running.keys():
            running = self.running[key] = Running(share[key])
            self._task_of[running] = self._tasks.create_task(running.run())
        wakers, pauses = defaultdict(list), dict[str, float]()
        for running in self.running.values():
            pause = running.job.throttle.shortest if running.job.throttle else 0
            for stream in running.job.follows:
                wakers[stream].append(running.wake)
                pauses[stream] = min(pause, pauses.get(stream, pause))
        self._feed.wake_with(wakers, pauses)

    def _report(self) -> Report:
        jobs = self.running.values()
        return self._answered._replace(
            jobs=sorted({one.job.name for one in jobs}),
            stopped={one.job.name: encodable(one.failure) for one in jobs if one.is_stopped},
        )
