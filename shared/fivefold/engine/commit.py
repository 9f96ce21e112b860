"""The one write of events: all of a batch or none of it, fenced by the partition's cursor."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fivefold.engine.dead_letters import DEAD_LETTERS_KEPT
from fivefold.engine.partition import Partition
from fivefold.runtime.tasks import all_of
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import text

_COMMIT = Script(__file__, "commit")

Derived = Mapping[tuple[str, str], bytes | int]
"""What a state puts in derived keys, by key and name: a hash's value or a sorted set's score."""


@dataclass(frozen=True, slots=True)
class Fence:
    """The last handled command and who handled it, as stored: `ENTRY_ID WORKER`.

    The worker is part of it because, after a failover, two may have handled the same command.
    """

    text: bytes = b""

    @property
    def cursor(self) -> bytes:
        return self.text.partition(b" ")[0] or b"0-0"


@dataclass(slots=True)
class Writes:
    streams: list[str] = field(default_factory=list)
    entries: list[bytes] = field(default_factory=list)
    """One for each of `streams`."""
    fields: dict[tuple[str, str | bytes], bytes] = field(default_factory=dict)
    """By hash and field name. An empty value deletes the field."""
    members: dict[tuple[str, str], int | None] = field(default_factory=dict)
    """Scores, by sorted set and member. None removes the member."""
    trims: dict[str, int] = field(default_factory=dict)
    """Some of `streams`, which keep only about this many entries."""
    dead_letters: list[bytes] = field(default_factory=list)
    messages: list[tuple[str, bytes]] = field(default_factory=list)
    deadline: int = 0
    """The earliest deadline among the commands that were carried out."""

    def append(self, stream: str, entry: bytes) -> None:
        self.streams.append(stream)
        self.entries.append(entry)

    def update(self, before: Derived, after: Derived) -> None:
        """Writes the difference."""
        for item in before.keys() | after.keys():
            old, new = before.get(item), after.get(item)
            if old == new:
                continue
            if isinstance(old, bytes) or isinstance(new, bytes):
                self.fields[item] = new if isinstance(new, bytes) else b""
            else:
                self.members[item] = new


class Conflict(Exception):
    """Nothing was written. The text says what was expected and what was found."""


async def read_fence(store: Store, partition: Partition) -> Fence:
    return Fence(await store.connection.one(partition.cursor, "GET", partition.cursor) or b"")


async def commit(
    store: Store, partition: Partition, expected: Fence, new: Fence, writes: Writes
) -> None:
    connection, waits = store.connection, store.connection.replicas > 0
    names = [partition.cursor, partition.commands, partition.dead_letters, *writes.streams]
    args: list[str | bytes | int] = [
        expected.text,
        new.text,
        new.cursor,
        writes.deadline,
        DEAD_LETTERS_KEPT,
        *map(len, (writes.entries, writes.fields, writes.members, writes.trims)),
        len(writes.dead_letters),
        *writes.entries,
    ]
    for (key, name), value in writes.fields.items():
        names.append(key)
        args += (name, value)
    for (key, member), score in writes.members.items():
        names.append(key)
        args += (member, b"" if score is None else score)
    names += writes.trims
    args += writes.trims.values()
    args += writes.dead_letters
    if not waits:
        for message in writes.messages:
            args += message
    if conflict := await connection.run(_COMMIT, names, args, confirmed=True):
        raise Conflict(text(conflict))
    if waits:
        await all_of(
            connection.one(partition.cursor, "PUBLISH", *message) for message in writes.messages
        )
