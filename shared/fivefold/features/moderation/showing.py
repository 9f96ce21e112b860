"""Holds the reply to a void back until the boards show it."""

import asyncio
import time

from fivefold.engine import projections
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS
from fivefold.features.moderation import record
from fivefold.store import leases
from fivefold.store.opening import Store

_PATIENCE_SECONDS = 3
_LOOK_SECONDS = 0.01


async def wait_for_boards(store: Store) -> None:
    """It does not wait for a ranking service that is down, nor long for one that is behind."""
    if not await leases.workers(store, "ranking"):
        return
    end, log = await record.end(store), record.LOG.name
    give_up, listed = time.monotonic() + _PATIENCE_SECONDS, await named.read_all(store)
    running = [named.projection_of(name) for name, one in listed.items() if not one.stopped]
    for projection in (BOARDS, *running):
        while (await projections.locate(store, projection, [log]))[1][log] < end:
            if time.monotonic() > give_up:
                return
            await asyncio.sleep(_LOOK_SECONDS)
