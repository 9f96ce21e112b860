"""Formats 1 and 2 kept no list of open solo games."""

from collections.abc import AsyncIterator
from contextlib import suppress

from fivefold.engine import streams
from fivefold.engine.commit import Writes, read_fence
from fivefold.features.games import history, keys, solos
from fivefold.features.games.state import fold
from fivefold.migrations.writing import commit_after
from fivefold.store import replies
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_PAGE = 200


async def fill(store: Store) -> AsyncIterator[int]:
    for partition in keys.PARTITIONS[: store.partitions]:
        fence = await read_fence(store, partition)
        # The open games are those that have a seed.
        async for pairs in store.connection.pages(
            partition.seeds, ("HSCAN", partition.seeds), ("COUNT", _PAGE)
        ):
            games, writes = [replies.text(game) for game in pairs[::2]], Writes()
            stored = await streams.read_from_redis(store, partition, games)
            for game, entries in zip(games, stored, strict=True):
                # A damaged game is for the audit to report, and holds up no other.
                with suppress(Damaged, ValueError, LookupError):
                    events = streams.decoded(game, entries, history.decode_event)
                    solos.write(writes, fold(game, events[:1]))
            fence = await commit_after(store, partition, fence, writes)
            yield len(games)
