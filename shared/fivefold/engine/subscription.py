"""Follows a log under a name, from a checkpoint of its own.

A subscription takes new entries from its process's feed. One that is behind the feed reads the log
itself. So any number share one feed, and none holds up another.
"""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec
import structlog

from fivefold.engine import streams
from fivefold.engine.feed import ENTRIES_PER_BATCH, Feed
from fivefold.engine.job import Job, Progress, Stopped
from fivefold.engine.streams import Entry, number_of
from fivefold.runtime.tasks import all_of
from fivefold.runtime.text import encodable
from fivefold.store import keys, meta
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

E = TypeVar("E")

_SWEEP_SECONDS = 30.0
"""Longer than other jobs', since the feed notices for itself when it has missed something."""

logger = structlog.get_logger()


@dataclass(frozen=True)
class Log:
    name: str
    """That of its checkpoints."""
    stream: str
    decode: Callable[[bytes], Any]
    order: int = 0
    """Its entries may refer to positions in logs of a lower order."""


async def ends_of(store: Store, logs: Collection[Log]) -> dict[Log, int]:
    """Reads the highest order first, so that the other logs reach all that it refers to."""
    ends: dict[Log, int] = {}
    for order in sorted({log.order for log in logs}, reverse=True):
        some = [log for log in logs if log.order == order]
        found = await all_of(streams.end(store, log.stream) for log in some)
        ends |= zip(some, found, strict=True)
    return ends


class UnknownEntry(Stopped):
    """An entry that may be from a newer Fivefold. Skipping it would spoil all that follows."""

    def __init__(self, log: Log, number: int, reason: object) -> None:
        super().__init__(
            f"Entry 0-{number} of {log.stream} is of a kind that this Fivefold does not know"
            f" ({reason}). Upgrade Fivefold; or if `fivefold audit` shows that the entry is"
            " damage, delete it."
        )
        self.number = number


class Subscription(Protocol):
    """A named reader of one log."""

    @property
    def name(self) -> str: ...

    async def locate(self) -> int:
        """The stored checkpoint: the number of the last entry that has been taken in."""

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        """Takes them in, and stores the new checkpoint.

        Raises `Conflict` if the stored one is another, or `UnknownEntry` once all before that entry
        have been taken in.
        """


class Decoded(NamedTuple, Generic[E]):
    """A batch up to its first unknown entry."""

    entries: list[E]
    numbers: list[int]
    checkpoint: int
    unknown: UnknownEntry | None


def decode_batch(
    log: Log, checkpoint: int, entries: list[Entry], decode: Callable[[bytes], E]
) -> Decoded[E]:
    """Decodes entries. It skips rubbish that no version could read, which the audit reports."""
    decoded: list[E] = []
    numbers: list[int] = []
    for entry_id, fields in entries:
        try:
            decoded.append(decode(fields[1]))
            numbers.append(number_of(entry_id))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if _is_structured(fields[1]):
                unknown = UnknownEntry(log, number_of(entry_id), error)
                return Decoded(decoded, numbers, checkpoint, unknown)
            entry = entry_id.decode()
            logger.error("skipped a log entry", log=log.name, entry=entry, reason=str(error))
        checkpoint = number_of(entry_id)
    return Decoded(decoded, numbers, checkpoint, None)


def _is_structured(content: bytes) -> bool:
    try:
        return isinstance(msgspec.msgpack.decode(content), list | dict)
    except (ValueError, TypeError, RecursionError):
        return False


def following(
    store: Store, feed: Feed, log: Log, subscription: Subscription, **details: Any
) -> Job:
    """The job that keeps a subscription up with its log. `details` are the job's other fields."""
    return Follower(store, feed, log, subscription).job(**details)


async def note_stop(store: Store, name: str, log: Log, checkpoint: int, reason: object) -> None:
    """Stores why a subscription stopped. `fivefold status` shows it until the checkpoint moves."""
    field, note = f"{name} {log.name}", encodable(f"{checkpoint} {reason}")
    await meta.write_even_if_full(store.connection, "HSET", keys.STOPPED, field, note)


async def stop_reasons(store: Store) -> dict[tuple[str, str, int], str]:
    """Why subscriptions have stopped, by name, log and the checkpoint at which they did."""
    reasons = {}
    for field, note in (await store.connection.read_hash(keys.STOPPED)).items():
        name, log_name = field.decode().split(" ")
        checkpoint, reason = note.decode().split(" ", 1)
        reasons[name, log_name, int(checkpoint)] = reason
    return reasons


class Follower:
    def __init__(self, store: Store, feed: Feed, log: Log, subscription: Subscription) -> None:
        self._store = store
        self._feed = feed
        self._log = log
        self._subscription = subscription
        self._checkpoint: int | None = None
        self._doubts = -1
        self._is_behind = True
        self._worked_at = 0.0
        self._woken = asyncio.Event()

    def job(self, **details: Any) -> Job:
        name, log = self._subscription.name, self._log
        details.setdefault("sweep", _SWEEP_SECONDS)
        details["woken"] = self._woken
        return Job(name, self.step, part=log.name, follows=[log.stream], **details)

    def hurry(self) -> None:
        """Has its job read the log now, for an entry that the feed may not have yet."""
        self._is_behind = True
        self._woken.set()

    async def step(self) -> Progress:
        """Takes in the next batch."""
        checkpoint, self._checkpoint = self._checkpoint, None
        try:
            checkpoint, entries = await self._next_batch(checkpoint)
            if entries:
                await self._subscription.handle(checkpoint, entries)
        except UnknownEntry as unknown:
            with suppress(StoreError):
                name, stored = self._subscription.name, await self._subscription.locate()
                await note_stop(self._store, name, self._log, stored, unknown)
            raise
        self._checkpoint = number_of(entries[-1][0]) if entries else checkpoint
        return Progress(len(entries), more=len(entries) == ENTRIES_PER_BATCH)

    async def _next_batch(self, checkpoint: int | None) -> tuple[int, list[Entry]]:
        store, feed, stream = self._store, self._feed, self._log.stream
        fed = None if checkpoint is None else feed.after(stream, checkpoint)
        # A failover or a rebuild may have moved the checkpoint of one that has been idle.
        is_idle = not fed and time.monotonic() - self._worked_at > _SWEEP_SECONDS - 1
        if checkpoint is None or self._doubts != feed.doubts or is_idle:
            self._doubts, self._is_behind = feed.doubts, True
            checkpoint = await self._subscription.locate()
        # What the feed has read, replicas may not have yet.
        if self._is_behind or fed is None or (fed and store.connection.replicas):
            # Before the read, so that a `hurry` during it is not lost.
            self._is_behind = False
            fed = await streams.read(store, stream, checkpoint, ENTRIES_PER_BATCH)
            self._is_behind |= len(fed) == ENTRIES_PER_BATCH
        if fed or is_idle:
            self._worked_at = time.monotonic()
        return checkpoint, fed
