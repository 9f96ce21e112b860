"""Streams and log entries as the archive keeps them."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import msgspec
from msgspec import Struct

from fivefold.batches import batched
from fivefold.engine import id_filter
from fivefold.engine.partition import Partition
from fivefold.store.archive import ArchiveDown
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_IDS_PER_QUERY = 200


class Stream(Struct, array_like=True, gc=False):
    """All that Redis held of an aggregate that has ended. This is a storage contract."""

    events: list[bytes]
    no_op_keys: dict[bytes, bytes]


_decode = msgspec.msgpack.Decoder(Stream).decode


def pack(stream: Stream) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(stream), 4)


def unpack(packed: bytes) -> Stream | Damaged:
    try:
        return _decode(zlib.decompress(packed))
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        return Damaged(f"its copy in the archive is damaged ({error})")


async def find(
    store: Store, partition: Partition, ids: Sequence[str], archived: int | None = None
) -> dict[str, Stream | Damaged | ArchiveDown]:
    """Leaves out those that have not been archived.

    `archived` is how many have, if that was read after Redis was found not to have these.
    """
    if archived is None:
        key = partition.archived
        archived = int(await store.connection.one(key, "HGET", key, "streams") or 0)
    if not archived or not (wanted := await _filtered(store, partition, ids, archived)):
        return {}
    try:
        found = await fetch(store, wanted)
        if len(found) < len(wanted):
            # Either the filter is wrong about it, or the archive is not the one that it was.
            await store.archive.check()
    except ArchiveDown as down:
        return dict.fromkeys(wanted, down)
    return {one: unpack(packed) for one, packed in found.items()}


async def find_likely(
    store: Store, partition: Partition, ids: Sequence[str], archived: int
) -> dict[str, Stream | Damaged | ArchiveDown]:
    """Does what `find` does, with one round trip less for ids that are expected to be there."""
    with suppress(ArchiveDown):
        if len(found := await fetch(store, ids)) == len(ids):
            return {one: unpack(packed) for one, packed in found.items()}
    return await find(store, partition, ids, archived)


async def fetch(store: Store, ids: Sequence[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for some in batched(ids, _IDS_PER_QUERY):
        statement = f"SELECT id, events FROM streams WHERE id IN ({', '.join('?' * len(some))})"
        found |= dict(await store.archive.fetch(statement, *some))
    return found


async def fetch_log(
    store: Store, tag: str, after: int, until: int, count: int
) -> list[tuple[int, bytes]]:
    return await store.archive.fetch(
        "SELECT number, entry FROM logs WHERE log = ? AND number > ? AND number <= ?"
        " ORDER BY number LIMIT ?",
        tag,
        after,
        until,
        count,
    )


def filter_reads(partition: Partition, ids: Sequence[str], archived: int) -> list[Request]:
    """Returns the reads whose replies `id_filter.is_set` takes."""
    layers, requests = id_filter.layers_for(archived), list[Request]()
    for one in ids:
        reads: list[Request] = [("GET", "u1", bit) for bit in id_filter.bits_of(one, layers)]
        requests.append(("BITFIELD_RO", partition.archived_ids, *chain.from_iterable(reads)))
    return requests


async def _filtered(
    store: Store, partition: Partition, ids: Sequence[str], archived: int
) -> list[str]:
    replies = await store.connection.read(partition.log, filter_reads(partition, ids, archived))
    return [one for one, bits in zip(ids, replies, strict=True) if id_filter.is_set(bits)]
