"""What the worker needs to know of one kind of aggregate."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from fivefold.engine.commit import Writes
from fivefold.engine.partition import Partition
from fivefold.engine.queue import QueuedCommand


class State(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def history(self) -> Sequence[Any]:
        """The events. The first event of each command has that command's `idempotency_hash`."""

    @property
    def ended(self) -> bool:
        """Whether it has ended, and so is not worth caching."""


S = TypeVar("S", bound=State)
C = TypeVar("C")


class Aggregate(Protocol[S, C]):
    """The aggregates of one partition, with the state `S` and the commands `C`."""

    @property
    def partition(self) -> Partition: ...

    @property
    def commands(self) -> Any:
        """The type `C`, for decoding."""

    @property
    def when_due(self) -> C | None:
        """The command that an aggregate is sent when its time in the schedule has come."""

    def owns(self, aggregate_id: str) -> bool: ...

    async def load(self, aggregate_ids: Collection[str]) -> Mapping[str, S | Exception]:
        """Returns each aggregate's state, even with no events, or the exception if damaged."""

    async def prepare(self, commands: list[QueuedCommand[C]], states: Mapping[str, S]) -> None:
        """Called before each batch, to read what decisions need from outside their aggregates."""

    def decide(self, state: S, queued: QueuedCommand[C], now: int) -> Sequence[Any]:
        """The events. Raises `Refusal`."""

    def evolve(self, state: S, event: Any, /) -> object:
        """Applies an event in place, and adds it to the history."""

    def encode(self, event: Any, /) -> bytes: ...

    def rewind(self, state: S, version: int) -> S:
        """A new state, as it was then."""

    def reply(self, state: S) -> bytes: ...

    def write(self, state: S, events: Sequence[Any], command: bytes, writes: Writes) -> bool:
        """Adds what is committed beside the events, and says whether they are a milestone.

        It must not fail. `command` is the hash of the command's key.
        """

    def finish(self, writes: Writes) -> None:
        """Called after each batch, to add what is written or published once for all of it."""

    def clear_cache(self) -> None:
        """Clears what it remembers of the store, since another worker may have committed."""
