"""Follows a log under a name, from a checkpoint of its own.

A feed pushes new entries as they come. A subscription that is behind it, or has missed some, reads
them from the stream itself. So any number share one feed, and none holds up another.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec
import structlog

from fivefold.api.problems import Refusal
from fivefold.eventstore import streams
from fivefold.eventstore.commit import Conflict
from fivefold.eventstore.streams import Entry, number_of
from fivefold.runtime.logs import Complaint
from fivefold.runtime.text import encodable
from fivefold.store import keys, meta
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

E = TypeVar("E")

Push = Callable[[list[Entry]], None]
Feed = Callable[[str, Push], Coroutine[Any, Any, None]]
"""Pushes a stream's new entries until cancelled. It may skip some, and may push none to wake."""

ENTRIES_PER_BATCH = 200

_IDLE_SECONDS = 3.0
_RETRY_SECONDS = 1.0
_LONGEST_PAUSE = 2.0
_BATCHES_KEPT = 16

logger = structlog.get_logger()


class Log(NamedTuple):
    name: str
    """That of its checkpoints."""
    stream: str


class UnknownEntry(StoreError):
    """It may be from a newer Fivefold. To skip it would be to get all that follows wrong."""

    def __init__(self, log: Log, number: int, reason: object) -> None:
        super().__init__(
            f"Entry 0-{number} of {log.stream} is of a kind that this Fivefold does not know"
            f" ({reason}). Upgrade Fivefold; or if `fivefold audit` shows that the entry is"
            " damage, delete it."
        )
        self.number = number


class Subscription(Protocol):
    """One name on one log."""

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
    """Mere rubbish is skipped, since no version could read it. `fivefold audit` reports it."""
    decoded: list[E] = []
    numbers: list[int] = []
    for entry_id, fields in entries:
        try:
            decoded.append(decode(fields[1]))
            numbers.append(number_of(entry_id))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if _is_a_record(fields[1]):
                unknown = UnknownEntry(log, number_of(entry_id), error)
                return Decoded(decoded, numbers, checkpoint, unknown)
            entry = entry_id.decode()
            logger.error("skipped a log entry", log=log.name, entry=entry, reason=str(error))
        checkpoint = number_of(entry_id)
    return Decoded(decoded, numbers, checkpoint, None)


def _is_a_record(content: bytes) -> bool:
    try:
        return isinstance(msgspec.msgpack.decode(content), list | dict)
    except (ValueError, TypeError, RecursionError):
        return False


async def follow(store: Store, log: Log, subscriptions: Sequence[Subscription], feed: Feed) -> None:
    """Until cancelled."""
    followers = [_Follower(store, log, subscription) for subscription in subscriptions]

    def push(entries: list[Entry]) -> None:
        for follower in followers:
            follower.push(entries)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(feed(log.stream, push))
        for follower in followers:
            tasks.create_task(follower.run())


async def blocking_feed(store: Store, stream: str, push: Push) -> None:
    """A `Feed` on the store's own link."""
    last: bytes | None = None
    while True:
        try:
            last = last or b"0-%d" % await streams.end(store, stream, confirmed=False)
            request = ("XREAD", "COUNT", ENTRIES_PER_BATCH, "BLOCK", 1000, "STREAMS", stream, last)
            [found] = await store.link.read(stream, [request], reader=stream)
            if found:
                push(found[0][1])
                last = found[0][1][-1][0]
        except StoreError:
            last = None
            await asyncio.sleep(_RETRY_SECONDS)


async def note_stop(store: Store, name: str, log: Log, checkpoint: int, reason: object) -> None:
    """For `fivefold status`, which shows it until the checkpoint moves."""
    note = (f"{name} {log.name}", encodable(f"{checkpoint} {reason}"))
    await meta.write_even_if_full(store.link, "HSET", keys.STOPPED, *note)


async def withdraw_stop(store: Store, name: str, log: Log) -> None:
    await store.link.one(keys.STOPPED, "HDEL", keys.STOPPED, f"{name} {log.name}")


async def stop_reasons(store: Store) -> dict[tuple[str, str, int], str]:
    """Why subscriptions have stopped, by name, log and the checkpoint at which they did."""
    pairs = [text.decode() for text in await store.link.one(keys.STOPPED, "HGETALL", keys.STOPPED)]
    reasons = {}
    for place, note in zip(pairs[::2], pairs[1::2], strict=True):
        (name, log_name), (checkpoint, reason) = place.split(" "), note.split(" ", 1)
        reasons[name, log_name, int(checkpoint)] = reason
    return reasons


class _Follower:
    def __init__(self, store: Store, log: Log, subscription: Subscription) -> None:
        self._store = store
        self._log = log
        self._subscription = subscription
        self._pushed: deque[list[Entry]] = deque(maxlen=_BATCHES_KEPT)
        self._woken = asyncio.Event()
        self._checkpoint = 0
        self._stopped_at: int | None = None
        self._pause = 0.0
        self._complaint = Complaint(
            "cannot follow a log; trying again", subscription=subscription.name, log=log.name
        )

    def push(self, entries: list[Entry]) -> None:
        self._pushed.append(entries)
        self._woken.set()

    async def run(self) -> None:
        while True:
            try:
                await self._follow()
            except Conflict as conflict:
                logger.debug(
                    "batch refused; reading again", log=self._log.name, reason=str(conflict)
                )
                await asyncio.sleep(0.02)
            except Exception as error:
                await self._report(error)
                self._pause = min(2 * self._pause + 0.1, _LONGEST_PAUSE)
                await asyncio.sleep(self._pause)

    async def _follow(self) -> None:
        """Returns when it is idle, since a failover or a rebuild may move the checkpoint."""
        self._checkpoint = await self._subscription.locate()
        await self._catch_up()
        self._pause = 0
        self._complaint.withdraw()
        while await self._is_pushed():
            entries, reached = list[Entry](), self._checkpoint
            follows = 0 < sum(map(len, self._pushed)) <= ENTRIES_PER_BATCH
            # The numbers in a batch only rise, so its two ends show whether it has a gap.
            for batch in filter(None, self._pushed):
                span = (number_of(batch[0][0]), number_of(batch[-1][0]))
                follows = follows and span == (reached + 1, reached + len(batch))
                entries, reached = entries + batch, span[1]
            self._pushed.clear()
            # What a feed has read, replicas may not have yet.
            if follows and not self._store.link.replicas:
                await self._take(entries)
            else:
                await self._catch_up()

    async def _is_pushed(self) -> bool:
        if not self._pushed:
            self._woken.clear()
            timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._woken.set)
            await self._woken.wait()
            timer.cancel()
        return bool(self._pushed)

    async def _catch_up(self) -> None:
        while True:
            self._pushed.clear()
            stream = self._log.stream
            if entries := await streams.read(
                self._store, stream, self._checkpoint, ENTRIES_PER_BATCH
            ):
                await self._take(entries)
            if len(entries) < ENTRIES_PER_BATCH:
                return

    async def _take(self, entries: list[Entry]) -> None:
        await self._subscription.handle(self._checkpoint, entries)
        self._checkpoint = number_of(entries[-1][0])

    async def _report(self, error: Exception) -> None:
        if not isinstance(error, UnknownEntry):
            self._complaint.make(error, expected=(StoreError, Refusal))
            return
        name = self._subscription.name
        if self._stopped_at != error.number:
            logger.error("subscription stopped", subscription=name, reason=str(error))
        self._stopped_at = error.number
        with suppress(StoreError):
            await note_stop(self._store, name, self._log, await self._subscription.locate(), error)
