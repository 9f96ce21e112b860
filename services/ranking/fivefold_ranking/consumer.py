"""Feeds a worker the streams that it owns, in batches, through FastStream.

FastStream's own Redis client reads one stream per subscriber, remembers its own position, and
waits five seconds after any error. So its subscribers read through `Link` instead: all of a
worker's streams in one XREAD, each from its stored cursor.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import structlog
from faststream.message import StreamMessage
from faststream.redis import RedisBroker, StreamSub
from faststream.redis.configs.state import ConnectionState

from fivefold.eventstore.streams import Entry
from fivefold.store import leases
from fivefold.store.errors import StoreError
from fivefold.store.link import Request
from fivefold.store.opening import Store

_BLOCK_MS = 500
_RECHECK_SECONDS = 1.0
_RETRY_SECONDS = 0.1

log = structlog.get_logger()


class Follower(Protocol):
    """Handles one stream, and keeps its place in the store."""

    stream: str
    cursor: bytes | None
    """None when it has to be read from the store."""

    async def locate(self) -> None:
        """Sets `cursor` to the stored one."""

    async def handle(self, entries: list[Entry]) -> None: ...

    def forget(self) -> None:
        """Drops the cursor, and all that was cached with it."""


class Pace(NamedTuple):
    batch_size: int
    eager: bool = False
    """Sends each stream's commit at once, so that others work on it while the next is decided.
    Otherwise one read's commits share a write and an fsync."""
    rest: float = 0
    """Seconds to pause after catching up, which under load makes fewer and larger batches."""


class _Lane:
    """Streams that one XREAD can cover: all of them, or in a Cluster just one."""

    def __init__(self, store: Store, name: str, confirmed: bool, pace: Pace) -> None:
        self.name = name
        self.followers: list[Follower] = []
        self.owned: dict[str, Follower] = {}
        self._store = store
        self._confirmed = confirmed
        self._pace = pace
        self._may_rest = False
        self._reading: dict[str, Follower] = {}
        self._handling: list[asyncio.Task[None]] = []
        self._recheck_at = 0.0
        self._failed = False
        self._complaint = ""

    async def read(self, block: int, count: int) -> list[tuple[bytes, list[Entry]]]:
        await self.settle()
        if self._may_rest:
            self._may_rest = False
            await asyncio.sleep(self._pace.rest)
        for stream, follower in self._reading.items():
            if stream not in self.owned:
                follower.forget()
        self._reading = self.owned
        if self._failed or not self._reading:
            self._failed = False
            await asyncio.sleep(_RETRY_SECONDS)
            return []
        try:
            await self._locate()
            cursors = [follower.cursor or b"0-0" for follower in self._reading.values()]
            request: Request = ("XREAD", "COUNT", count, "BLOCK", block, "STREAMS", *self._reading)
            request += tuple(cursors)
            [batches] = await self._store.link.read(
                self.followers[0].stream, [request], confirmed=self._confirmed, reader=self.name
            )
        except StoreError as error:
            self._complain(error)
            return []
        if not batches:
            self._complaint = ""
        elif self._pace.rest:
            self._may_rest = all(len(entries) < count for _, entries in batches)
        return batches or []

    async def take(self, batch: dict[str, Any]) -> None:
        """Starts on each stream's entries, without waiting for their commits."""
        for stream, entries in zip(batch["message_ids"], batch["data"], strict=True):
            follower = self._reading[stream.decode()]
            self._handling.append(asyncio.create_task(self._handle(follower, entries)))
            if self._pace.eager:
                await asyncio.sleep(0)

    async def settle(self) -> None:
        while self._handling:
            await asyncio.shield(self._handling[-1])
            self._handling.pop()

    async def _locate(self) -> None:
        # Now and then even a known cursor is read again: a failover or a rebuild may move it.
        recheck = time.monotonic() >= self._recheck_at
        lost = [one for one in self._reading.values() if recheck or one.cursor is None]
        if lost:
            await asyncio.gather(*(follower.locate() for follower in lost))
        if recheck:
            self._recheck_at = time.monotonic() + _RECHECK_SECONDS

    async def _handle(self, follower: Follower, entries: list[Entry]) -> None:
        try:
            await follower.handle(entries)
        except Exception as error:
            follower.forget()
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        self._failed = True
        if str(error) != self._complaint:
            self._complaint = str(error)
            trace = None if isinstance(error, StoreError) else error
            log.warning("cannot work; trying again", reason=str(error), exc_info=trace)


class _Client(ConnectionState[Any]):
    """As much of a Redis client as a stream subscriber uses."""

    def __init__(self, lanes: dict[str, _Lane]) -> None:
        super().__init__()
        self.lanes = lanes

    async def connect(self) -> Any:
        self._client, self._connected = self, True
        return self

    async def aclose(self) -> None:
        for lane in self.lanes.values():
            await lane.settle()

    async def ping(self) -> bool:
        return True

    async def xread(self, streams: dict[str, str], block: int, count: int) -> Any:
        [name] = streams
        # FastStream's cost is per batch, so a whole read is one, with an item for each stream.
        return [(name.encode(), await self.lanes[name].read(block, count))]


class _Broker(RedisBroker):
    def __init__(self, lanes: dict[str, _Lane]) -> None:
        self._lanes = lanes
        silent: Any = None
        super().__init__(logger=silent, apply_types=False, parser=_parse, decoder=_decode)

    def _make_connection_state(
        self, connection_options: dict[str, Any], kwargs: dict[str, Any]
    ) -> ConnectionState[Any]:
        return _Client(self._lanes)


async def _parse(message: Any) -> StreamMessage[Any]:
    # The default parser cannot read binary fields.
    return StreamMessage(raw_message=message, body=b"", message_id="-", correlation_id="-")


async def _decode(message: StreamMessage[Any]) -> Any:
    return message.raw_message


async def consume(
    store: Store,
    service: str,
    worker: str,
    followers: Sequence[Follower],
    pace: Pace,
    *,
    confirmed: bool = False,
) -> None:
    """Works on this worker's share of the followers' streams until cancelled."""
    lanes: dict[str, _Lane] = {}
    for follower in followers:
        name = follower.stream if store.link.topology.cluster else service
        lanes.setdefault(name, _Lane(store, name, confirmed, pace)).followers.append(follower)
    broker = _Broker(lanes)
    for lane in lanes.values():
        batches = StreamSub(
            lane.name, batch=True, max_records=pace.batch_size, polling_interval=_BLOCK_MS
        )
        broker.subscriber(stream=batches, no_reply=True)(lane.take)

    await broker.start()
    share: list[int] | None = None
    complaint = ""
    try:
        while True:
            try:
                await store.clock.set()
                workers = await leases.renew(store, service, worker)
                mine = [
                    n for n in range(len(followers)) if leases.owner(store, n, workers) == worker
                ]
                if mine != share:
                    share = mine
                    log.info("took its share", worker=worker, streams=share, workers=len(workers))
                    streams = {followers[number].stream for number in share}
                    for lane in lanes.values():
                        lane.owned = {f.stream: f for f in lane.followers if f.stream in streams}
                complaint = ""
            except StoreError as error:
                if complaint != (complaint := str(error)):
                    log.warning("cannot renew its lease", reason=complaint)
            await asyncio.sleep(leases.HEARTBEAT_SECONDS)
    finally:
        with suppress(StoreError):
            await leases.leave(store, service, worker)
        await broker.stop()
