"""Answers for a sender that cannot subscribe, which a full Redis does not allow.

The commit leaves them in a hash of the partition, and the sender fetches them from there.
"""

import asyncio
from contextlib import suppress

from fivefold.engine.partition import Partition
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

_PREFIX = "mailbox "
_LOOK_SECONDS = 0.01
_KEPT_MS = 60_000


def address(deadline: int, sender: str, ticket: int) -> str:
    """What one batch gives as its sender."""
    return f"{_PREFIX}{deadline} {sender} {ticket}"


def is_address(sender: str) -> bool:
    return sender.startswith(_PREFIX)


async def collect(store: Store, partition: Partition, own: str) -> bytes:
    """Waits for a batch's answers, and deletes them with any that a dead sender has left."""
    key, answers = partition.mailbox, b""
    while not answers:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(StoreError):
            if await store.connection.one(key, "HEXISTS", key, own):
                answers = await store.connection.one(key, "HGET", key, own, confirmed=True)
    with suppress(StoreError):
        oldest = f"{_PREFIX}{store.clock.store_now() - _KEPT_MS}".encode()
        left = [name for name in await store.connection.one(key, "HKEYS", key) if name < oldest]
        await store.connection.one(key, "HDEL", key, own, *left)
    return answers
