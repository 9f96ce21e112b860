"""The one kind of background work: a named step, which is repeated whenever it may have work."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import structlog

from fivefold.api.problems import Refusal
from fivefold.engine.commit import Conflict
from fivefold.engine.throttle import Throttle
from fivefold.runtime.tasks import all_of
from fivefold.runtime.ticks import until_tick
from fivefold.store.errors import StoreError

SWEEP_SECONDS = 5.0

_SOONEST = 0.005
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0
_STOPPED_AFTER_SECONDS = 5
_STUCK_AFTER_SECONDS = 15

log = structlog.get_logger()


class Progress(NamedTuple):
    """What a step has done."""

    done: int = 0
    more: bool = False
    """It has left work undone. The next step follows at once, or else after `again_in`."""
    again_in: float | None = None
    """In how many seconds something falls due."""


class Stopped(StoreError):
    """A job cannot go on until an operator does what the text says."""


Step = Callable[[], Awaitable[Progress]]


async def _nothing() -> Progress:
    return Progress()


@dataclass(frozen=True)
class Job:
    """A step raises `Conflict` if another's write came first, or has yet to come."""

    name: str
    step: Step = _nothing
    part: str = ""
    """Which of the jobs of this name it is, such as the partition that it works on."""
    follows: Sequence[str] = ()
    """The streams whose growth wakes it."""
    slot: int = 0
    """Slots are dealt in turn to the workers that hold the lease."""
    lease: str = ""
    """For a job that only some of its service's workers can run."""
    sweep: float = SWEEP_SECONDS
    """It takes a step this often even if nothing wakes it."""
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    """Whoever gives it work in this process may set this."""
    throttle: Throttle | None = None
    holding: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
    """What it holds for as long as it runs in this process."""


async def together(steps: Iterable[Awaitable[Progress]]) -> Progress:
    """Runs several steps as one. One that fails holds up no other."""
    found = await all_of(steps)
    delays = (one.again_in for one in found if one.again_in is not None)
    return Progress(
        done=sum(one.done for one in found),
        more=any(one.more for one in found),
        again_in=min(delays, default=None),
    )


class Running:
    """Repeats a job's step until it is cancelled. After a failure it pauses, and logs it once."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.failure = ""
        """Why its latest step has failed."""
        self.is_stopped = False
        """It keeps failing, so that nobody should wait for it."""
        self.busy_steps = 0
        """Counts the steps after which there may have been more to do, for it or for another."""
        self._failing_since = self._pause = 0.0
        self._has_ended = False
        self._waiting_since: float | None = None
        self._woken = job.woken
        self._hurried = asyncio.Event()
        self._waiting: list[asyncio.Future[None]] = []

    @property
    def has_work_left(self) -> bool:
        """Whether it waits for another job or tries again, and may be expected to get on."""
        if self.is_stopped or self._waiting_since is None:
            return False
        return time.monotonic() - self._waiting_since < _STUCK_AFTER_SECONDS

    def wake(self) -> None:
        self._woken.set()

    async def catch_up(self) -> None:
        """Returns once it has done all that it can with what is stored now."""
        if self._has_ended:
            return
        self._waiting.append(done := asyncio.get_running_loop().create_future())
        self._hurried.set()
        self._woken.set()
        await done

    async def run(self) -> None:
        try:
            async with self.job.holding():
                while True:
                    await self._rest(await self._work())
        finally:
            self._has_ended = True
            self._release(len(self._waiting))

    async def _work(self) -> Progress:
        self._hurried.clear()
        waiting = len(self._waiting)
        while True:
            self._woken.clear()
            progress = await self._step()
            self.busy_steps += bool(progress.done or progress.more) and not self.is_stopped
            if not progress.more:
                self._waiting_since = None
            elif progress.done or self._waiting_since is None:
                self._waiting_since = time.monotonic()
            if not progress.more or progress.again_in is not None:
                self._release(waiting)
                return progress
            await asyncio.sleep(0)

    async def _step(self) -> Progress:
        try:
            progress = await self.job.step()
        except Conflict as conflict:
            log.debug("a job's step was refused", job=self.job.name, reason=str(conflict))
            self.failure, self.is_stopped = "", False
        except Exception as error:
            self._note(error)
        else:
            self.failure, self.is_stopped, self._pause = "", False, 0
            return progress
        self._pause = min(2 * self._pause + _SHORTEST_PAUSE, _LONGEST_PAUSE)
        return Progress(more=True, again_in=self._pause)

    def _note(self, error: Exception) -> None:
        if not self.failure:
            self._failing_since = time.monotonic()
        failed_for = time.monotonic() - self._failing_since
        self.is_stopped = isinstance(error, Stopped) or failed_for > _STOPPED_AFTER_SECONDS
        if self.failure != (reason := str(error) or type(error).__name__):
            self.failure = reason
            fields = {"job": self.job.name, "part": self.job.part, "reason": reason}
            if isinstance(error, Stopped):
                log.error("a job has stopped", **fields)
            else:
                trace = None if isinstance(error, StoreError | Refusal) else error
                log.warning("a job has failed; trying again", **fields, exc_info=trace)

    async def _rest(self, progress: Progress) -> None:
        """Sleeps until the next step is due. Nothing but `catch_up` cuts a pause short."""
        job, began = self.job, time.monotonic()
        due_in = until_tick(job.sweep)
        if progress.again_in is not None and progress.again_in < job.sweep:
            due_in = max(progress.again_in, _SOONEST)
        pause = self._pause or (job.throttle.after(progress.done) if job.throttle else 0)
        await _wait_for(self._hurried, min(pause, due_in))
        if not self._hurried.is_set():
            await _wait_for(self._woken, began + due_in - time.monotonic())

    def _release(self, count: int) -> None:
        for done in self._waiting[:count]:
            if not done.done():
                done.set_result(None)
        del self._waiting[:count]


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    if seconds > 0 and not event.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()


async def run_here(jobs: Iterable[Job]) -> None:
    """Runs jobs that every process does for itself, with no lease, until it is cancelled."""
    async with asyncio.TaskGroup() as tasks:
        for job in jobs:
            tasks.create_task(Running(job).run())
