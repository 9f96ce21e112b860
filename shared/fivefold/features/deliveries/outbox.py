"""Each receiver's messages: a queue, those that wait for another try, and those that failed."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from fivefold.api.deliveries import Deliveries
from fivefold.engine.commit import Conflict
from fivefold.features.deliveries import messages
from fivefold.features.deliveries.messages import TEST, Message
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.store import keys
from fivefold.store.connection import Script
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

MAIL = "mail"
SERVICE = GROUP = "delivery"
FIELD = "__data__"
"""Where FastStream looks for an entry's content."""
PAUSED = keys.tagged("d", "paused")
"""While this key exists, no outbox sends anything."""

MOST_WAITING = MOST_FAILED = 10_000
BACK_OFF_SECONDS = (5, 15, 60, 300, 1800, 7200, 21_600, 86_400)
_ALL_WAITS_MS = sum(BACK_OFF_SECONDS) * 1000
_RECENT = 100
_STEP = Script(__file__, "outbox")


class Keys(NamedTuple):
    queue: str
    later: str
    failed: str
    recent: str
    checkpoints: str
    state: str


class Condition(NamedTuple):
    """How a receiver is doing. `api.deliveries.Receiver` describes the fields."""

    paused: bool
    disabled: bool
    held_seconds: int
    failing_seconds: int
    failure: str | None

    def admits(self, message: Message) -> bool:
        """An operator may test a receiver that has asked for no messages."""
        is_wanted = not (self.disabled or self.held_seconds)
        return not self.paused and (is_wanted or message.type == TEST)


class Full(StoreError):
    """The events stay in their logs until there is room."""


def keys_of(receiver: str) -> Keys:
    return Keys(*(keys.tagged("d", f"{name}:{receiver}") for name in Keys._fields))


async def prepare(store: Store, receiver: str) -> None:
    """Creates the consumer group, which FastStream would begin at the queue's end."""
    await _step(store, receiver, "prepare")


async def push(
    store: Store,
    receiver: str,
    some: Sequence[Message],
    log: str = "",
    after: int = 0,
    end: int = 0,
) -> None:
    """Queues messages. With a log, its checkpoint moves from `after` to `end` in the same step."""
    encoded = [messages.encode(message) for message in some]
    if (outcome := await _step(store, receiver, "push", log, after, end, *encoded)) == b"full":
        raise Full(f"{MOST_WAITING:,} messages wait for {receiver}. Mend or remove it.")
    if outcome:
        raise Conflict(f"the checkpoint is {outcome!r}")


async def put_off(store: Store, receiver: str, message: Message, wait_ms: int) -> None:
    await _step(store, receiver, "put_off", messages.encode(message), wait_ms)


async def take(store: Store, receiver: str, count: int, idle_ms: int) -> dict[bytes, Message]:
    """Returns messages by their ids in the queue: those held for `idle_ms`, or else new ones."""
    found = await _step(store, receiver, "take", count, idle_ms)
    return {entry: messages.decode(fields[1]) for entry, fields in found or ()}


async def put_back(store: Store, receiver: str, message: Message, entry: bytes) -> None:
    """Lets a message from the queue wait, without a try, until its receiver admits it."""
    await _step(store, receiver, "put_back", entry, messages.encode(message))


async def settle(
    store: Store, receiver: str, message: Message, outcome: Outcome, entry: bytes = b""
) -> None:
    """Notes a try. `entry` is the message's id in the queue, if it came from there."""
    now, destination, wait = store.clock.now(), "", 0
    first, failure = message.first_tried_at or now, outcome.failure
    tried = replace(
        message, tries=message.tries + 1, tried_at=now, failure=failure, first_tried_at=first
    )
    if outcome.kind == "refused":
        destination = "failed"
    elif failure and outcome.kind != "bounced" and message.type != TEST:
        # Tries that came early, when the receiver seemed to be back, do not shorten the whole.
        left = min(_ALL_WAITS_MS, first + _ALL_WAITS_MS - now)
        waits = BACK_OFF_SECONDS[message.tries :]
        wait = waits[0] * 1000 if waits else max(0, left)
        if wait:
            destination = "later"
        elif outcome.kind != "deferred":
            destination = "failed"
    forms = map(messages.encode, (message, tried, replace(tried, body="")))
    await _step(
        store, receiver, "settle", entry, *forms, *outcome, destination, wait, MOST_FAILED, _RECENT
    )


async def requeue_due(store: Store, receiver: str) -> None:
    await _step(store, receiver, "requeue_due")


async def retry(store: Store, receiver: str) -> int:
    """Makes those that wait due now, and as many failed ones as there is room for.

    It also enables a receiver that has asked for no messages.
    """
    return int(await _step(store, receiver, "retry") or 0)


async def counts(store: Store, receiver: str) -> tuple[int, int]:
    """Returns how many messages wait, and how many have failed."""
    at = keys_of(receiver)
    requests = [("XLEN", at.queue), ("ZCARD", at.later), ("ZCARD", at.failed)]
    queued, later, failed = await store.connection.read(at.queue, requests)
    return queued + later, failed


async def condition(store: Store, receiver: str) -> Condition:
    fields = ("disabled", "held_until", "failing_since", "failure")
    requests = [("EXISTS", PAUSED), ("HMGET", keys_of(receiver).state, *fields)]
    paused, (disabled, held_until, failing_since, failure) = await store.connection.read(
        PAUSED, requests
    )
    now = store.clock.now()
    return Condition(
        paused=bool(paused),
        disabled=bool(disabled),
        held_seconds=max(0, math.ceil((int(held_until or 0) - now) / 1000)),
        failing_seconds=max(0, now - int(failing_since or now)) // 1000,
        failure=failure and failure.decode(),
    )


async def deliveries(store: Store, receiver: str) -> Deliveries:
    """The latest tries, and the latest that failed for good."""
    at = keys_of(receiver)
    requests = [("LRANGE", at.recent, 0, -1), ("ZRANGE", at.failed, 0, _RECENT - 1, "REV")]
    found = await store.connection.read(at.queue, requests)
    return Deliveries(*([messages.decode(one).view() for one in some] for some in found))


async def delete(store: Store, receiver: str) -> None:
    await store.connection.one(keys_of(receiver).queue, "UNLINK", *keys_of(receiver))


async def _step(store: Store, receiver: str, step: str, *args: str | bytes | int) -> Any:
    common = (step, GROUP, FIELD, MOST_WAITING, store.clock.now())
    return await store.connection.run(_STEP, [*keys_of(receiver), PAUSED], (*common, *args))
