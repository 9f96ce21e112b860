"""Shows each partition with a running clock that players can reach it.

A partition that hears nothing counts an outage, and claims no turn. So the pulse goes the way of a
move, from a gateway through the queue to a commit.
"""

import asyncio
from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.games import keys, uptime
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher

_LOOK_SECONDS = 0.2
_QUIET_MS = 150


class Pulse:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store = store
        self._dispatcher = dispatcher

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for home in keys.PARTITIONS[: self._store.partitions]:
                tasks.create_task(self._beat(home))

    async def _beat(self, home: keys.GamePartition) -> None:
        reads = [("EXISTS", home.schedule), ("HGET", home.uptime, uptime.SEEN)]
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            with suppress(StoreError, Refusal, ValueError):
                is_timed, seen = await self._store.link.read(home.schedule, reads)
                # Moves, or another gateway's pulse, may have shown it already.
                if is_timed and abs(self._store.clock.now() - int(seen or 0)) > _QUIET_MS:
                    await self._dispatcher.ask(home, "", "", None, "")
