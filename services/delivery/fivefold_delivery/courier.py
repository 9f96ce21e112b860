"""Empties one receiver's outbox, through a FastStream consumer group.

All delivery processes share the group. Each receiver has a broker of its own, so none waits for
another.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from faststream import AckPolicy
from faststream.message import StreamMessage
from faststream.redis import RedisBroker, StreamSub
from msgspec import Struct
from redis.exceptions import OutOfMemoryError

from fivefold.deliveries import outbox
from fivefold.deliveries.messages import Message
from fivefold.deliveries.outcomes import Outcome
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of
from fivefold.store.brokers import broker_for, started
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_delivery.tries import TRIES

Send = Callable[[Message], Awaitable[Outcome]]
"""Makes one try."""

_BLOCK_MS = 1000
_LOOK_SECONDS = 0.5
_STUCK_SECONDS = 3
_GRACE_SECONDS = 2


class Batch(Struct):
    messages: dict[bytes, Message]
    """By their ids in the queue."""


class Courier:
    def __init__(self, store: Store, receiver: str, send: Send, at_once: int, seconds: int) -> None:
        """`seconds` is the longest that one try may take."""
        self._store = store
        self._receiver = receiver
        self._queue = outbox.keys_of(receiver).queue
        self._send = send
        self._at_once = at_once
        self._seconds = seconds
        self._abandoned_ms = (seconds + _GRACE_SECONDS) * 1000
        self._worked_at = 0.0
        self._complaint = Complaint("cannot deliver; trying again", receiver=receiver)
        self._failing = Complaint("a receiver fails; trying again", receiver=receiver)
        self._surprise = Complaint("a try has ended in an unexpected error", receiver=receiver)

    async def run(self) -> None:
        while True:
            try:
                try:
                    await self._subscribe()
                except OutOfMemoryError:
                    await self._drain()
            except Exception as error:
                self._complaint.make(error)
                await asyncio.sleep(_LOOK_SECONDS)

    async def _subscribe(self) -> None:
        """Returns when messages lie untouched: a subscriber can lose its group or its server."""
        store, broker = self._store, broker_for(self._store.link, decoder=_decode)
        await outbox.prepare(store, self._receiver)
        self._add_subscriber(broker, None)
        # This one takes over what a process held when it died.
        self._add_subscriber(broker, self._abandoned_ms)
        self._worked_at = time.monotonic()
        async with started(broker):
            while time.monotonic() - self._worked_at < _STUCK_SECONDS:
                await asyncio.sleep(_LOOK_SECONDS)
                await outbox.requeue_due(store, self._receiver)
                self._complaint.withdraw()
                if not await self._has_unread():
                    self._worked_at = max(self._worked_at, time.monotonic())

    async def _drain(self) -> None:
        """Empties the queue with no subscriber, whose `XGROUP CREATE` a full store refuses."""
        store, receiver = self._store, self._receiver
        await outbox.requeue_due(store, receiver)
        while taken := await outbox.take(store, receiver, self._at_once, self._abandoned_ms):
            await self._deliver(taken)
            await outbox.requeue_due(store, receiver)
        await asyncio.sleep(_LOOK_SECONDS)

    def _add_subscriber(self, broker: RedisBroker, min_idle_time: int | None) -> None:
        source = StreamSub(
            self._queue,
            group=outbox.GROUP,
            # What is pending is taken over by its age, so the processes need no names.
            consumer=outbox.GROUP,
            batch=True,
            max_records=self._at_once,
            polling_interval=_BLOCK_MS,
            min_idle_time=min_idle_time,
        )

        @broker.subscriber(stream=source, ack_policy=AckPolicy.NACK_ON_ERROR, no_reply=True)
        async def deliver(batch: Batch) -> None:
            self._worked_at = time.monotonic() + self._seconds
            try:
                await self._deliver(batch.messages)
            except Exception as error:
                # FastStream would leave no trace of it.
                self._complaint.make(error, expected=StoreError)
                raise

    async def _deliver(self, taken: dict[bytes, Message]) -> None:
        # Read after the messages, so that a restore's pause is seen with whatever it has restored.
        condition = await outbox.condition(self._store, self._receiver)
        await all_of(
            self._try(entry, message)
            if condition.admits(message)
            else outbox.put_back(self._store, self._receiver, message, entry)
            for entry, message in taken.items()
        )

    async def _try(self, entry: bytes, message: Message) -> None:
        outcome = await self._outcome_of(message)
        if outcome.failure:
            self._failing.make(ConnectionError(outcome.failure))
            TRIES.labels("failed").inc()
        elif outcome.kind == "delivered":
            self._failing.withdraw()
            TRIES.labels("delivered").inc()
        await outbox.settle(self._store, self._receiver, message, outcome, entry)

    async def _outcome_of(self, message: Message) -> Outcome:
        """Any error but the store's counts as a try, so that no message comes back for ever."""
        try:
            async with asyncio.timeout(self._seconds):
                return await self._send(message)
        except TimeoutError:
            return Outcome("failed", f"No answer came in {self._seconds} seconds.")
        except StoreError:
            raise
        except Exception as error:
            self._surprise.make(error, expected=())
            return Outcome("failed", f"{type(error).__name__}. The delivery service logs why.")

    async def _has_unread(self) -> bool:
        requests = [("XLEN", self._queue), ("XPENDING", self._queue, outbox.GROUP)]
        length, (pending, *_) = await self._store.link.read(self._queue, requests)
        return bool(length > pending)


async def _decode(received: StreamMessage[Any]) -> Batch:
    found = msgspec.json.decode(received.body, type=list[Message])
    return Batch(dict(zip(received.raw_message["message_ids"], found, strict=True)))
