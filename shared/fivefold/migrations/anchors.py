"""Format 2 anchored a fixed set of a Cluster's slots, and did not list them. Format 1 had none."""

from collections.abc import AsyncIterator

from fivefold.store import anchors, keys, meta
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_LISTED_IN_FORMAT = 3


async def adopt(store: Store) -> AsyncIterator[int]:
    if tags := await checked(store):
        await meta.write_even_if_full(store.connection, "SADD", keys.ANCHORS, *tags)
        yield len(tags)


async def checked(store: Store) -> list[str]:
    """Returns the hash tags of an older store's anchors. Raises `StoreError` if one is gone."""
    if store.format >= _LISTED_IN_FORMAT:
        return []
    if not await store.connection.one(keys.META, "HEXISTS", keys.META, meta.ANCHORED):
        return []
    tags = ["a", "i", "q", "e", "t", *(f"p{number}" for number in range(store.partitions))]
    if not all(await anchors.exist(store.connection, tags)):
        raise StoreError(anchors.MISSING)
    return tags
