"""One connection, shared by many callers.

What they ask in one turn of the event loop goes out as one write, and so costs Redis one fsync.
Nothing is ever sent twice, which redis-py's clients would do after a lost connection.
"""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import hiredis
from redis.asyncio.connection import Connection
from redis.exceptions import AuthenticationError, BusyLoadingError, RedisError, ResponseError

from fivefold.store.errors import StoreDown, StoreError

Request = tuple[str | bytes | int, ...]
REPLICA_WAIT_MS = 2000
WRONG_PASSWORD = "The store refused the URL's user or password"

_CONNECT_SECONDS = 2.0
_RUN_ID = re.compile(rb"run_id:(\w+)")
# OpenSSL's words for what only strict checking refuses.
_STRICTNESS = re.compile(r"key usage|key identifier|not marked critical", re.IGNORECASE)
_STRICTNESS_ADVICE = (
    " Python 3.13 and later check certificates strictly. Issue them again with the extensions"
    " that RFC 5280 asks for, or add ssl_exclude_verify_flags=VERIFY_X509_STRICT to the URL."
)
_TICK = 0.5
_pack = cast(Callable[[Request], bytes], hiredis.pack_command)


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


async def connect(connection: Connection) -> None:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            await connection.connect()  # type: ignore[no-untyped-call]
    except (RedisError, OSError) as error:
        await connection.disconnect(nowait=True)
        if isinstance(error, AuthenticationError):
            raise StoreError(f"{WRONG_PASSWORD}: {error}") from None
        advice = _STRICTNESS_ADVICE if _STRICTNESS.search(str(error)) else ""
        raise StoreDown(f"Cannot reach the store: {str(error) or 'no answer'}{advice}") from None


def run_id_in(info: bytes) -> bytes:
    """What tells one run of a server from any other. A proxy may give none."""
    return match[1] if (match := _RUN_ID.search(info)) else b""


async def ask_run_id(connection: Connection) -> bytes:
    """On a connection that nobody else is using."""
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            await connection.send_packed_command(_pack(("INFO", "server")), check_health=False)
            return run_id_in(await connection.read_response())
    except (RedisError, OSError) as error:
        raise StoreDown(f"Cannot reach the store: {str(error) or 'no answer'}") from None


class SharedConnection:
    """With `replicas`, a caller gets replies only once that many hold all writes so far."""

    def __init__(self, connection: Connection, patience: float, replicas: int = 0) -> None:
        self._connection = connection
        self._patience = patience + (REPLICA_WAIT_MS / 1000 if replicas else 0)
        self._replicas = replicas
        self._boarding = _Flight()
        self._flying: deque[_Flight] = deque()
        self._wanted = asyncio.Event()
        self._task = asyncio.create_task(self._serve())

    def ask(self, requests: Sequence[Request]) -> asyncio.Future[list[Any]]:
        """A reply for each request, in order. Redis's own errors are among the replies."""
        future: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        # All or none: a request without its caller would shift everyone's replies.
        self._boarding.packed += list(map(_pack, requests))
        self._boarding.callers.append((future, len(requests)))
        self._wanted.set()
        return future

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._boarding.fail(StoreDown("The connection to the store was closed."))

    async def _serve(self) -> None:
        while True:
            await self._wanted.wait()
            try:
                await connect(self._connection)
            except StoreError as error:
                self._take_flight().fail(error)
                continue
            reason = "closed"
            tasks = [asyncio.create_task(job) for job in (self._write(), self._read(), self._age())]
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                reason = "; ".join(str(task.exception()) for task in done)
            finally:
                for task in tasks:
                    task.cancel()
                while self._flying:
                    lost = StoreDown(f"Lost the store: {reason}", maybe_applied=True)
                    self._flying.popleft().fail(lost)
                await asyncio.gather(*tasks, return_exceptions=True)
                await self._connection.disconnect(nowait=True)

    def _take_flight(self) -> _Flight:
        flight, self._boarding = self._boarding, _Flight()
        self._wanted.clear()
        return flight

    async def _write(self) -> None:
        while True:
            await self._wanted.wait()
            if not self._connection.is_connected:
                raise ConnectionError("the connection was closed")
            flight = self._take_flight()
            if self._replicas:
                flight.packed.append(_pack(("WAIT", self._replicas, REPLICA_WAIT_MS)))
            self._flying.append(flight)
            await self._connection.send_packed_command(b"".join(flight.packed), check_health=False)

    async def _read(self) -> None:
        while True:
            try:
                reply = await self._connection.read_response(disconnect_on_error=False)
            except ResponseError as error:
                reply = error
            except (BusyLoadingError, AuthenticationError) as error:
                # redis-py calls these lost connections, but they are plain refusals.
                reply = ResponseError(str(error), status_code=error.status_code)
            flight = self._flying[0]
            flight.replies.append(reply)
            if len(flight.replies) == len(flight.packed):
                self._land(self._flying.popleft())

    def _land(self, flight: _Flight) -> None:
        if self._replicas:
            reached = flight.replies[-1] if isinstance(flight.replies[-1], int) else 0
            if reached < self._replicas:
                reason = f"Expected {self._replicas} replicas to confirm, but {reached} did."
                flight.fail(StoreDown(reason, maybe_applied=True))
        start = 0
        for future, count in flight.callers:
            if not future.done():
                future.set_result(flight.replies[start : start + count])
            start += count

    async def _age(self) -> None:
        # Counting ticks, not seconds, keeps a pause of this process from being blamed on Redis.
        while not self._flying or self._flying[0].ticks * _TICK <= self._patience:
            await asyncio.sleep(_TICK)
            for flight in self._flying:
                flight.ticks += 1
        raise TimeoutError(f"no answer in {self._patience:g} seconds")
