"""A key in each slot that holds source data, so that a Cluster's emptied primary is noticed.

The store lists the slots that have one, so this module need not know what they hold.
"""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress

from fivefold import ids
from fivefold.runtime.tasks import all_of
from fivefold.store import keys, meta
from fivefold.store.connection import Connection
from fivefold.store.errors import StoreError

MISSING = (
    "The store has lost a part of its data: a primary of its Cluster was emptied or replaced."
    " Its operator must restore a backup."
)
_RETRY_SECONDS = 0.25


async def ensure(connection: Connection, tags: Collection[str]) -> None:
    """Anchors the slots with these hash tags, and tries until the Cluster takes the writes."""
    while connection.topology.cluster:
        with suppress(StoreError):
            await _add(connection, tags)
            return
        await asyncio.sleep(_RETRY_SECONDS)


async def any_missing(connection: Connection, found: meta.Meta) -> bool:
    if meta.ANCHORED not in found.flags:
        return False
    listed = await _listed(connection)
    one_each = {connection.topology.node_of(keys.anchor(tag)): tag for tag in listed}
    return not all(await exist(connection, one_each.values()))


async def any_left(connection: Connection) -> bool:
    if not connection.topology.cluster:
        return False
    has_anchors = any(await exist(connection, keys.partition_tags(ids.MAX_PARTITIONS)))
    # Settings first appear before anchors do, so a store being created is not taken for a wreck.
    return has_anchors and not await meta.read(connection)


async def exist(connection: Connection, tags: Iterable[str]) -> list[int]:
    return await all_of(connection.peek(key, "EXISTS", key) for key in map(keys.anchor, tags))


async def _add(connection: Connection, tags: Collection[str]) -> None:
    # A listed anchor is never written again, since that would hide its loss.
    if new := set(tags) - await _listed(connection):
        names = map(keys.anchor, new)
        await all_of(connection.one(key, "SET", key, 1, confirmed=True) for key in names)
        await connection.one(keys.ANCHORS, "SADD", keys.ANCHORS, *new)
    await connection.one(keys.META, "HSET", keys.META, meta.ANCHORED, 1, confirmed=True)


async def _listed(connection: Connection) -> set[str]:
    return {tag.decode() for tag in await connection.peek(keys.ANCHORS, "SMEMBERS", keys.ANCHORS)}
