"""Empties one receiver's outbox. Each receiver has a job of its own, so none waits for another."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable
from typing import Any

from fivefold.engine.job import Job, Progress
from fivefold.features.deliveries import outbox
from fivefold.features.deliveries.messages import Message
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_delivery.tries import TRIES

Send = Callable[[Message], Awaitable[Outcome]]
"""Makes one try."""

_LOOK_SECONDS = 1.0
_GRACE_SECONDS = 2


class Courier:
    def __init__(self, store: Store, receiver: str, send: Send, at_once: int, seconds: int) -> None:
        """`seconds` is the longest that one try may take."""
        self._store = store
        self._receiver = receiver
        self._send = send
        self._at_once = at_once
        self._seconds = seconds
        self._abandoned_ms = (seconds + _GRACE_SECONDS) * 1000
        self._failing = LogOnce("a receiver fails; trying again", receiver=receiver)
        self._surprise = LogOnce("a try has ended in an unexpected error", receiver=receiver)

    def job(self, **details: Any) -> Job:
        return Job(
            "courier",
            self._step,
            part=self._receiver,
            follows=[outbox.keys_of(self._receiver).queue],
            slot=zlib.crc32(self._receiver.encode()),
            sweep=_LOOK_SECONDS,
            **details,
        )

    async def _step(self) -> Progress:
        store, receiver = self._store, self._receiver
        if not (await outbox.counts(store, receiver))[0]:
            return Progress()
        await all_of([outbox.prepare(store, receiver), outbox.requeue_due(store, receiver)])
        if taken := await outbox.take(store, receiver, self._at_once, self._abandoned_ms):
            await self._deliver(taken)
        return Progress(len(taken), more=bool(taken))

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
            self._failing.warn(ConnectionError(outcome.failure))
            TRIES.labels("failed").inc()
        elif outcome.kind == "delivered":
            self._failing.reset()
            TRIES.labels("delivered").inc()
        await outbox.settle(self._store, self._receiver, message, outcome, entry)

    async def _outcome_of(self, message: Message) -> Outcome:
        """Makes one try. Any error but the store's counts as one, so that no message loops."""
        try:
            async with asyncio.timeout(self._seconds):
                return await self._send(message)
        except TimeoutError:
            return Outcome("failed", f"No answer came in {self._seconds} seconds.")
        except StoreError:
            raise
        except Exception as error:
            self._surprise.warn(error, expected=())
            return Outcome("failed", f"{type(error).__name__}. The delivery service logs why.")
