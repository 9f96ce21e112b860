"""A key in each slot that holds truth, so that a Cluster's emptied primary is noticed."""

from collections.abc import Iterable

from fivefold import ids
from fivefold.runtime.tasks import all_of
from fivefold.store import keys, meta
from fivefold.store.connection import Connection

MISSING = (
    "The store has lost a part of its data: a primary of its Cluster was emptied or replaced."
    " Its operator must restore a backup."
)


def names(partitions: int) -> list[str]:
    return [keys.tagged(tag, "anchor") for tag in keys.partition_tags(partitions)]


async def drop(connection: Connection, partitions: int) -> None:
    """Writes them all, and then notes that they must be there."""
    wanted = names(partitions)
    await all_of(connection.one(key, "SET", key, 1, confirmed=True) for key in wanted)
    await connection.one(keys.META, "HSET", keys.META, meta.ANCHORED, 1, confirmed=True)


async def any_missing(connection: Connection, found: meta.Meta) -> bool:
    # The migration checks those of an older store, which has fewer.
    if meta.ANCHORED not in found.flags or found.data_format < meta.FORMAT:
        return False
    one_each = {connection.topology.node_of(key): key for key in names(found.partitions)}
    return not all(await _exist(connection, one_each.values()))


async def any_left(connection: Connection) -> bool:
    if not connection.topology.cluster:
        return False
    # Settings first appear before anchors do, so a store being created is not taken for a wreck.
    return any(await _exist(connection, names(ids.MAX_PARTITIONS))) and not await meta.read(
        connection
    )


async def _exist(connection: Connection, wanted: Iterable[str]) -> list[int]:
    return await all_of(connection.peek(key, "EXISTS", key) for key in wanted)
