"""Shares the event loop between commands and reads, so that no crowd of readers holds up a move.

Commands never wait here. Reads run a step at a time, from one `await` to the next. Together they
get about a millisecond in each turn of the loop, and a sixth of the time while a command is under
way. Kinds of read take turns, and within a kind the oldest goes first.
"""

import asyncio
import heapq
import itertools
import threading
import time
import types
from collections import defaultdict
from collections.abc import Awaitable, Coroutine, Generator
from typing import Any, TypeVar

T = TypeVar("T")

_RATE = 0.2
"""The seconds that reads earn for each second that they do not run."""
_COMMAND_SECONDS = 0.01
_MOST_CREDIT = 0.001
"""About the longest that reads run without a break."""
_MOST_DEBT = 0.02
"""One long step, such as a first import, must not stop every read for as long again."""


class Pacer:
    def __init__(self) -> None:
        self._credit = _MOST_CREDIT
        self._counted_to = time.perf_counter()
        self._giving_way_until = 0.0
        self._tickets = itertools.count()
        self._queues: dict[str, list[tuple[int, int, asyncio.Future[None]]]] = {}
        self._usual_step: defaultdict[str, float] = defaultdict(lambda: _MOST_CREDIT)
        self._releasing: asyncio.Task[None] | None = None

    def give_way(self, seconds: float = _COMMAND_SECONDS) -> None:
        """Slows reads for about this long, because a player is waiting for something."""
        self._giving_way_until = max(self._giving_way_until, time.perf_counter() + seconds)

    async def run(self, kind: str, work: Awaitable[T]) -> T:
        """Like `await work`, but each step waits its turn. Tasks that it starts are not paced."""
        return await self._step_through(kind, work)

    @types.coroutine
    def _step_through(self, kind: str, work: Awaitable[T]) -> Generator[Any, None, T]:
        steps, ticket = work.__await__(), next(self._tickets)
        error: BaseException | None = None
        while True:
            if error is None and (self._queues or self._earn() <= 0):
                try:
                    yield from self._enqueue(kind, ticket)
                except BaseException as cancellation:
                    error = cancellation
            self._earn()
            # CPU time, because a step is not to blame for a pause of the whole process.
            began = time.thread_time()
            try:
                awaited = steps.send(None) if error is None else steps.throw(error)
            except StopIteration as end:
                result: T = end.value
                return result
            finally:
                error = None
                self._charge(kind, time.thread_time() - began)
            try:
                yield awaited
            except BaseException as thrown:
                error = thrown

    def _earn(self) -> float:
        now = time.perf_counter()
        earned = (now - self._counted_to) * _RATE
        self._credit, self._counted_to = min(_MOST_CREDIT, self._credit + earned), now
        return self._credit

    def _charge(self, kind: str, cost: float) -> None:
        self._credit = max(-_MOST_DEBT, self._credit - cost)
        self._counted_to = time.perf_counter()
        self._usual_step[kind] += (cost - self._usual_step[kind]) / 16

    def _enqueue(self, kind: str, ticket: int) -> asyncio.Future[None]:
        waiter: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # A read that has timed out here may be queued twice, and futures cannot break that tie.
        heapq.heappush(self._queues.setdefault(kind, []), (ticket, next(self._tickets), waiter))
        if self._releasing is None or self._releasing.done():
            self._releasing = asyncio.create_task(self._release())
        return waiter

    async def _release(self) -> None:
        while self._queues:
            if time.perf_counter() > self._giving_way_until:
                self._credit = _MOST_CREDIT
            credit = self._earn()
            # uvloop's timers count whole milliseconds.
            pause = 0 if credit > 0 else max(0.001, -credit / _RATE)
            while credit > 0 and self._queues:
                kind = next(iter(self._queues))
                queue = self._queues.pop(kind)
                *_, waiter = heapq.heappop(queue)
                if queue:
                    self._queues[kind] = queue
                if not waiter.cancelled():
                    waiter.set_result(None)
                    credit -= self._usual_step[kind]
            await asyncio.sleep(pause)


class _PerThread(threading.local):
    """Holds one pacer for each thread, since each thread has its own event loop."""

    def __init__(self) -> None:
        self.pacer = Pacer()


_OWN = _PerThread()


def paced(kind: str, work: Awaitable[T]) -> Coroutine[Any, Any, T]:
    return _OWN.pacer.run(kind, work)


def give_way(seconds: float = _COMMAND_SECONDS) -> None:
    _OWN.pacer.give_way(seconds)
