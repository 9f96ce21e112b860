"""Feeds the ranking service's subscriptions from FastStream: a subscriber for each log."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from faststream.message import StreamMessage
from faststream.redis import RedisBroker, StreamSub

from fivefold.eventstore import streams
from fivefold.eventstore.streams import Entry
from fivefold.eventstore.subscription import ENTRIES_PER_BATCH, Push
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of
from fivefold.store.brokers import broker_for, started
from fivefold.store.opening import Store

_BLOCK_MS = 1000
_LOOK_SECONDS = 1.0
# Each write costs an fsync, during which the store commits no move. A rest makes fewer.
_REST_SECONDS = 0.02
_LONGEST_REST = 0.1


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._wanted: dict[str, list[Push]] = {}
        self._changed = asyncio.Event()
        self._reached: dict[str, int] = {}
        self._rest_until = 0.0
        self._resting = 0

    async def feed(self, stream: str, push: Push) -> None:
        """A `subscription.Feed`, while `run` is running."""
        if stream not in self._wanted:
            self._changed.set()
        self._wanted.setdefault(stream, []).append(push)
        try:
            await asyncio.Event().wait()
        finally:
            self._wanted[stream].remove(push)
            if not self._wanted[stream]:
                del self._wanted[stream]
                self._changed.set()

    async def run(self) -> None:
        complaint = Complaint("cannot subscribe; boards follow a second late")
        while True:
            self._changed.clear()
            try:
                await self._subscribe(list(self._wanted))
                complaint.withdraw()
            except Exception as error:
                complaint.make(error)
                for stream in self._wanted:
                    self._push(stream, [])
                await asyncio.sleep(_LOOK_SECONDS)

    async def _subscribe(self, wanted: list[str]) -> None:
        """Returns when other logs are wanted, or a subscriber has lost its log.

        A subscriber keeps its own position and connection, and waits five seconds after an error.
        So after a failover or an outage, a new broker is quicker and surer.
        """
        self._reached = await self._ends(wanted)
        broker = broker_for(self._store.link, parser=_parse, decoder=_decode)
        for stream in wanted:
            self._add_subscriber(broker, stream)
        async with started(broker):
            for stream in wanted:
                self._push(stream, [])
            behind: set[tuple[str, int]] = set()
            while not await self._is_changed():
                ends, reached = await self._ends(wanted), self._reached.items()
                was_behind, behind = behind, {(log, at) for log, at in reached if at != ends[log]}
                if was_behind & behind:
                    return

    def _add_subscriber(self, broker: RedisBroker, stream: str) -> None:
        batches = StreamSub(
            stream,
            batch=True,
            max_records=ENTRIES_PER_BATCH,
            polling_interval=_BLOCK_MS,
            last_id=f"0-{self._reached[stream]}",
        )

        @broker.subscriber(stream=batches, no_reply=True)
        async def take(batch: dict[str, list[Entry]]) -> None:
            entries = batch["entries"]
            self._reached[stream] = streams.number_of(entries[-1][0])
            self._push(stream, entries)
            if len(entries) < ENTRIES_PER_BATCH:
                await self._rest()

    def _push(self, stream: str, entries: list[Entry]) -> None:
        for push in self._wanted.get(stream, ()):
            push(entries)

    async def _rest(self) -> None:
        """Busy logs wake together and share an fsync. The more there are, the longer they rest."""
        now = time.monotonic()
        if now >= self._rest_until:
            busy = self._resting if now < self._rest_until + _LONGEST_REST else 1
            self._rest_until = now + min(busy * _REST_SECONDS, _LONGEST_REST)
            self._resting = 0
        self._resting += 1
        await asyncio.sleep(self._rest_until - now)

    async def _ends(self, wanted: list[str]) -> dict[str, int]:
        reads = (streams.end(self._store, stream, confirmed=False) for stream in wanted)
        return dict(zip(wanted, await all_of(reads), strict=True))

    async def _is_changed(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                await self._changed.wait()
        return self._changed.is_set()


async def _parse(message: Any) -> StreamMessage[Any]:
    # The default parser cannot read binary fields.
    return StreamMessage(raw_message=message, body=b"", message_id="-", correlation_id="-")


async def _decode(message: StreamMessage[Any]) -> Any:
    batch = message.raw_message
    fields = ([word for pair in one.items() for word in pair] for one in batch["data"])
    return {"entries": list(zip(batch["message_ids"], fields, strict=True))}
