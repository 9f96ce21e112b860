"""The one write of events: all of a batch or none of it, fenced by the partition's cursor."""

import asyncio
from dataclasses import dataclass, field

from fivefold.eventstore.dead_letters import DEAD_LETTERS_KEPT
from fivefold.store import keys
from fivefold.store.link import Script
from fivefold.store.opening import Store

_COMMIT = Script(__file__, "commit")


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
    dead_letters: list[bytes] = field(default_factory=list)
    messages: list[tuple[str, bytes]] = field(default_factory=list)
    deadline: int = 0
    """The earliest deadline among the commands that were carried out."""


class Refused(Exception):
    """Nothing was written. The text says what was expected and what was found."""


async def read_fence(store: Store, partition: int) -> Fence:
    key = keys.PARTITIONS[partition].cursor
    return Fence(await store.link.one(key, "GET", key) or b"")


async def commit(store: Store, partition: int, expected: Fence, new: Fence, writes: Writes) -> None:
    link, home = store.link, keys.PARTITIONS[partition]
    names = [home.cursor, home.commands, home.dead_letters, *writes.streams]
    args: list[str | bytes | int] = [
        *(expected.text, new.text, new.cursor, writes.deadline),
        *(len(writes.entries), len(writes.fields), len(writes.dead_letters), DEAD_LETTERS_KEPT),
        *writes.entries,
    ]
    for (key, name), value in writes.fields.items():
        names.append(key)
        args += (name, value)
    args += writes.dead_letters
    if not link.replicas:
        for message in writes.messages:
            args += message
    if refusal := await link.run(_COMMIT, names, args, confirmed=True):
        raise Refused(refusal.decode(errors="replace"))
    if link.replicas:
        await asyncio.gather(
            *(link.one(home.cursor, "PUBLISH", *message) for message in writes.messages)
        )
