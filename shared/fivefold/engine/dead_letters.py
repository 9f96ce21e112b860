"""Commands that could not be read or handled, kept with the reason."""

import msgspec
from msgspec import Struct

from fivefold.engine.partition import Partition
from fivefold.runtime.text import encodable
from fivefold.store.opening import Store

DEAD_LETTERS_KEPT = 1000
"""For each partition; older ones are dropped."""
MAX_CONTENT_BYTES = 4096


class DeadLetter(Struct, array_like=True):
    at: int
    reason: str
    content: bytes


def encode(at: int, reason: str, content: bytes) -> bytes:
    return msgspec.msgpack.encode(
        DeadLetter(at, encodable(reason)[:500], content[:MAX_CONTENT_BYTES])
    )


async def read(store: Store, partition: Partition) -> dict[str, DeadLetter]:
    """Returns a partition's dead letters by their entry ids, oldest first."""
    key = partition.dead_letters
    return {
        entry.decode(): msgspec.msgpack.decode(fields[1], type=DeadLetter)
        for entry, fields in await store.connection.one(key, "XRANGE", key, "-", "+")
    }


async def count(store: Store, partition: Partition) -> int:
    key = partition.dead_letters
    return int(await store.connection.one(key, "XLEN", key))


async def discard(store: Store, partition: Partition, entries: list[str]) -> int:
    key = partition.dead_letters
    return int(await store.connection.one(key, "XDEL", key, *entries)) if entries else 0
