"""One socket, shared by many callers.

What they ask in one turn of the event loop goes out as one write, and so costs Redis one fsync.
Nothing is ever sent twice, which redis-py's clients would do after a lost connection.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from redis.asyncio.connection import Connection as RedisConnection

from fivefold.store.connection._socket import Request, Socket, connect, pack
from fivefold.store.errors import StoreDown, StoreError

REPLICA_WAIT_MS = 2000

_TICK = 0.5


@dataclass(slots=True)
class _Flight:
    """The requests of one write."""

    callers: list[tuple[asyncio.Future[list[Any]], int]] = field(default_factory=list)
    packed: list[bytes] = field(default_factory=list)
    replies: list[Any] = field(default_factory=list)
    ticks: int = 0

    def fail(self, error: Exception) -> None:
        for future, _ in self.callers:
            if not future.done():
                future.set_exception(error)


class Pipeline:
    """With `replicas`, a caller gets replies only once that many hold all writes so far."""

    def __init__(
        self,
        settings: RedisConnection,
        patience: float,
        replicas: int = 0,
        on_lost: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_lost = on_lost
        self._timer: asyncio.TimerHandle | None = None
        self._settings = settings
        self._socket: Socket | None = None
        self._loop = asyncio.get_running_loop()
        self._patience = patience + (REPLICA_WAIT_MS / 1000 if replicas else 0)
        self._replicas = replicas
        self._boarding = _Flight()
        self._flying: deque[_Flight] = deque()
        self._wanted = asyncio.Event()
        """Set while callers wait for a socket."""
        self._task = asyncio.create_task(self._serve())

    def ask(self, requests: Sequence[Request]) -> asyncio.Future[list[Any]]:
        """A reply for each request, in order. Redis's own errors are among the replies."""
        future: asyncio.Future[list[Any]] = self._loop.create_future()
        flight = self._boarding
        # All or none: a request without its caller would shift everyone's replies.
        flight.packed += list(map(pack, requests))
        if not flight.callers:
            self._loop.call_soon(self._take_off)
        flight.callers.append((future, len(requests)))
        return future

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._boarding.fail(StoreDown("The connection to the store was closed."))

    async def _serve(self) -> None:
        while await self._wanted.wait():
            try:
                socket = self._socket = await connect(self._settings)
            except StoreError as error:
                self._wanted.clear()
                flight, self._boarding = self._boarding, _Flight()
                flight.fail(error)
                continue
            try:
                socket.on_reply = self._take_reply
                self._wanted.clear()
                self._take_off()
                await asyncio.wait([socket.lost])
            finally:
                socket.close()
                self._stop_timer()
                self._on_lost()
                while self._flying:
                    lost = StoreDown(f"Lost the store: {socket.lost.result()}", maybe_applied=True)
                    self._flying.popleft().fail(lost)

    def _take_off(self) -> None:
        if not (flight := self._boarding).callers:
            return
        wait = [pack(("WAIT", self._replicas, REPLICA_WAIT_MS))] if self._replicas else []
        if self._socket and self._socket.send(b"".join(flight.packed + wait)):
            flight.packed += wait
            self._flying.append(flight)
            self._boarding = _Flight()
            self._timer = self._timer or self._loop.call_later(_TICK, self._tick)
        else:
            self._wanted.set()

    def _take_reply(self, reply: object) -> None:
        flight = self._flying[0]
        flight.replies.append(reply)
        if len(flight.replies) == len(flight.packed):
            self._land(self._flying.popleft())
            if not self._flying:
                self._stop_timer()

    def _land(self, flight: _Flight) -> None:
        if self._replicas:
            confirmed_by = flight.replies[-1] if isinstance(flight.replies[-1], int) else 0
            if confirmed_by < self._replicas:
                reason = f"Expected {self._replicas} replicas to confirm, but {confirmed_by} did."
                flight.fail(StoreDown(reason, maybe_applied=True))
        start = 0
        for future, count in flight.callers:
            if not future.done():
                future.set_result(flight.replies[start : start + count])
            start += count

    def _tick(self) -> None:
        """Closes a socket that has left a request unanswered for too long."""
        # Counting ticks, not seconds, keeps a pause of this process from being blamed on Redis.
        for flight in self._flying:
            flight.ticks += 1
        self._timer = self._loop.call_later(_TICK, self._tick)
        if self._socket and self._flying[0].ticks * _TICK > self._patience:
            self._socket.close(f"no answer in {self._patience:g} seconds")

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
