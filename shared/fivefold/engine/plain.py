"""Plain aggregates, which pure functions describe in full and whose log has every event.

So the engine can commit them, and a backup, a restore and an audit need only their log.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from fivefold.engine import streams
from fivefold.engine.aggregate import C, S
from fivefold.engine.commit import Derived, Writes
from fivefold.engine.partition import Partition
from fivefold.engine.queue import QueuedCommand
from fivefold.store.errors import Damaged, StoreError
from fivefold.store.opening import Store


class Logged(NamedTuple):
    id: str
    version: int
    event: Any


@dataclass(frozen=True)
class Plain(Generic[S, C]):
    noun: str
    partition: Partition
    commands: Any
    is_id: Callable[[str], bool]
    decode_event: Callable[[bytes], Any]
    first_event: type
    new: Callable[[str], S]
    evolve: Callable[[S, Any], object]
    decide: Callable[[Store, S, C, QueuedCommand[C], int], Sequence[Any]]
    """Takes the store only for its settings. The last argument is the time."""
    log_entry: Callable[[S, int], object]
    """Makes the entry for the event of a version."""
    logged: Callable[[Any], Logged]
    """Takes a log entry apart again."""
    derived: Callable[[S], Derived]
    """What an open one has in the derived keys. One that has ended has nothing."""
    reply: Callable[[S], bytes] = lambda _: b""
    when_due: C | None = None
    channel: str = ""
    """It gets the id of each one that has new events."""

    def fold(self, name: str, events: Iterable[Any]) -> S:
        state = self.new(name)
        for event in events:
            self.evolve(state, event)
        return state

    def keys_of(self, state: S) -> Derived:
        return self.derived(state) if state.history and not state.ended else {}

    async def read_many(
        self, store: Store, wanted: Collection[str], *, confirmed: bool = True
    ) -> dict[str, S | StoreError]:
        states: dict[str, S | StoreError] = {}
        found = await streams.read_aggregates(store, self.partition, [*wanted], confirmed=confirmed)
        for one, entries in found.items():
            # A long id may be a secret.
            title = f"{self.noun.capitalize()} {one if len(one) < 32 else one[:8]}"
            try:
                events = streams.decoded(title, entries, self.decode_event)
                if events and not isinstance(events[0], self.first_event):
                    raise LookupError
                states[one] = self.fold(one, events)
            except LookupError:
                states[one] = Damaged(f"{title} has lost events. Run `fivefold audit`.")
            except StoreError as error:
                states[one] = error
        return states

    async def read(self, store: Store, name: str) -> S:
        if isinstance(found := (await self.read_many(store, [name]))[name], StoreError):
            raise found
        return found


class PlainAggregate(Generic[S, C]):
    """Gives the worker what it needs. The derived keys are written once for each batch."""

    encode = staticmethod(streams.encode)

    def __init__(self, plain: Plain[S, C], store: Store) -> None:
        self.partition, self.commands = plain.partition, plain.commands
        self.when_due, self.owns = plain.when_due, plain.is_id
        self.evolve, self.reply = plain.evolve, plain.reply
        self._plain = plain
        self._store = store
        self._states: Mapping[str, S] = {}
        self._before: dict[str, Derived] = {}

    async def load(self, wanted: Collection[str]) -> Mapping[str, S | Exception]:
        return await self._plain.read_many(self._store, wanted, confirmed=False)

    async def prepare(self, commands: list[QueuedCommand[C]], states: Mapping[str, S]) -> None:
        self._states, self._before = states, {}

    def decide(self, state: S, queued: QueuedCommand[C], now: int) -> Sequence[Any]:
        assert queued.command
        events = self._plain.decide(self._store, state, queued.command, queued, now)
        if events and queued.id not in self._before:
            self._before[queued.id] = self._plain.keys_of(state)
        return events

    def rewind(self, state: S, version: int) -> S:
        return self._plain.fold(state.id, state.history[:version])

    def write(self, state: S, events: Sequence[Any], command: bytes, writes: Writes) -> bool:
        for version in range(len(state.history) - len(events), len(state.history)):
            entry = self._plain.log_entry(state, version + 1)
            writes.append(self.partition.log, streams.encode(entry))
        return True

    def finish(self, writes: Writes) -> None:
        for name, before in self._before.items():
            writes.update(before, self._plain.keys_of(self._states[name]))
            if self._plain.channel:
                writes.messages.append((self._plain.channel, name.encode()))

    def clear_cache(self) -> None:
        """It remembers nothing from one batch to the next."""
