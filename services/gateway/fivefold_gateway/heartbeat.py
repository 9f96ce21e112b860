"""Shows each partition with a running clock that players can reach it.

A partition that hears nothing counts an outage, and claims no turn. So the heartbeat goes the way
of a move, from a gateway through the queue to a commit.
"""

from contextlib import suppress
from functools import partial

from fivefold.api.problems import Refusal
from fivefold.engine.job import Job, Progress
from fivefold.features.games import keys, uptime
from fivefold.store.opening import Store
from fivefold_gateway.dispatch import Dispatcher

_LOOK_SECONDS = 0.2
_QUIET_MS = 150


def heartbeats(store: Store, dispatcher: Dispatcher) -> list[Job]:
    async def step(partition: keys.GamePartition) -> Progress:
        reads = [("EXISTS", partition.schedule), ("HGET", partition.uptime, uptime.SEEN)]
        is_timed, seen = await store.connection.read(partition.schedule, reads)
        # Moves, or another gateway's heartbeat, may have shown it already.
        if is_timed and abs(store.clock.now() - int(seen or 0)) > _QUIET_MS:
            # A refusal is the very outage that the partition is to notice.
            with suppress(Refusal):
                await dispatcher.ask(partition, "", "", None, "")
        return Progress()

    partitions = keys.PARTITIONS[: store.partitions]
    return [
        Job("heartbeat", partial(step, one), one.name, sweep=_LOOK_SECONDS) for one in partitions
    ]
