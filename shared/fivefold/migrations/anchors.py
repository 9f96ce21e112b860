"""Before format 3, a Cluster had anchors only in the slots that its release used."""

from collections.abc import AsyncIterator

from fivefold.store import anchors, keys, meta
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store


async def renew(store: Store) -> AsyncIterator[int]:
    """Checks those that every release had. A service then writes them all again."""
    connection = store.connection
    if await connection.one(keys.META, "HEXISTS", keys.META, meta.ANCHORED):
        for tag in ("a", *(f"p{number}" for number in range(store.partitions))):
            if not await connection.one(key := keys.tagged(tag, "anchor"), "EXISTS", key):
                raise StoreError(anchors.MISSING)
        await connection.one(keys.META, "HDEL", keys.META, meta.ANCHORED, confirmed=True)
        yield 1
