"""Formats 1 and 2 listed a player's rivals only in the order of their ids."""

from collections import Counter
from collections.abc import AsyncIterator

from fivefold.batches import batched
from fivefold.engine.projections import PREFIX
from fivefold.features.changes import rival_row
from fivefold.store import reads, replies
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

_PAGE = 1000


async def rank(store: Store) -> AsyncIterator[int]:
    async for records in reads.walk_keys(store, f"{PREFIX}*:record:*"):
        for record in records:
            games: Counter[str] = Counter()
            for field, count in (await store.connection.read_hash(record)).items():
                games[replies.text(field).partition(":")[0]] += int(count)
            rows = [rival_row(rival, count) for rival, count in games.items() if count]
            key = record.replace(":record:", ":most_played:")
            for some in batched(rows, _PAGE):
                members = (part for row in some for part in (0, row))
                await write_even_if_full(store.connection, "ZADD", key, *members)
        yield len(records)
