"""Reads that one Redis command cannot do."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from fivefold.store.connection import Request, Script
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.replies import text

LAST_ID = "LAST-ID"
"""A command for `read_atomically`: the last id that a stream gave, also if that entry is gone."""

_READ_ATOMICALLY = Script(__file__, "read_atomically")
_PROBES = [f"{{{number}}}" for number in range(1000)]
"""Enough slots to meet every primary of a Cluster."""


async def read_atomically(store: Store, requests: Sequence[Request]) -> list[Any]:
    """Reads at one moment. Each names its key second, and Redis's errors are among the replies."""
    names = [str(request[1]) for request in requests]
    args = [word for command, _, *rest in requests for word in (len(rest) + 1, command, *rest)]
    replies: list[Any] = await store.connection.run(_READ_ATOMICALLY, names, args)
    return replies


async def read_undamaged(store: Store, requests: Sequence[Request], whose: str) -> list[Any]:
    """Does what `read_atomically` does, but raises `Damaged` for an error among the replies."""
    replies = await read_atomically(store, requests)
    if any(isinstance(reply, Exception) for reply in replies):
        raise Damaged(f"A key of {whose} has the wrong type. Restore a backup.")
    return replies


async def walk_keys(store: Store, pattern: str) -> AsyncIterator[list[str]]:
    """Matching keys, from every primary. Some may come twice."""
    for key in {store.connection.topology.node_of(key): key for key in _PROBES}.values():
        pages = store.connection.pages(
            f"fivefold:{key}", ("SCAN",), ("MATCH", pattern, "COUNT", 5000)
        )
        async for names in pages:
            yield list(map(text, names))
