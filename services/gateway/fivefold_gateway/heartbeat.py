"""Shows each partition with a running clock that players can reach it.

A partition that hears nothing counts an outage, and claims no turn. So the heartbeat goes the way
of a move, from a gateway through the queue to a commit.
"""

import asyncio
from contextlib import suppress
from functools import partial

from fivefold.api.problems import Refusal
from fivefold.engine.job import Job, Progress
from fivefold.engine.throttle import Throttle
from fivefold.features.games import keys, uptime
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher

_LOOK_SECONDS = 0.2
_QUIET_MS = 150


class Heartbeats:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store = store
        self._dispatcher = dispatcher
        self._woken = {one: asyncio.Event() for one in keys.PARTITIONS[: store.partitions]}

    def jobs(self) -> list[Job]:
        return [
            Job(
                "heartbeat",
                partial(self._step, one),
                one.name,
                woken=woken,
                throttle=Throttle(_LOOK_SECONDS),
            )
            for one, woken in self._woken.items()
        ]

    def clock_set(self, name: bytes | None = None) -> None:
        """Wakes the heartbeat of the named partition, or of all."""
        for partition, woken in self._woken.items():
            if name in (None, partition.name.encode()):
                woken.set()

    async def _step(self, partition: keys.GamePartition) -> Progress:
        known = await uptime.read(self._store, partition)
        if not await uptime.may_have_clocks(self._store, partition, known):
            return Progress()
        # Moves, or another gateway's heartbeat, may have shown it already.
        if abs(self._store.clock.now() - known.seen) > _QUIET_MS:
            # A refusal is the very outage that the partition is to notice.
            with suppress(Refusal):
                await self._dispatcher.ask(partition, "", "", None, "")
        return Progress(again_in=_LOOK_SECONDS)
