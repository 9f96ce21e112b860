"""Commands that fall due. An aggregate has one time at most, set in the commit of its event."""

import asyncio

from fivefold.api.problems import Refusal
from fivefold.eventstore.commit import Writes
from fivefold.eventstore.partition import Partition
from fivefold.eventstore.sender import Sender, may_pass
from fivefold.runtime.logs import Complaint
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import StoreError
from fivefold.store.link import Script
from fivefold.store.opening import Store

_UNSCHEDULE = Script(__file__, "unschedule")
_PAGE = 250
_LOOK_SECONDS = 0.5
_AGAIN_SECONDS = 0.05


def set_due(writes: Writes, partition: Partition, aggregate_id: str, at: int | None) -> None:
    """None takes it off the schedule."""
    writes.members[partition.schedule, aggregate_id] = at


async def earliest(store: Store, partition: Partition, count: int) -> list[tuple[str, int]]:
    key = partition.schedule
    found = await store.link.one(key, "ZRANGE", key, 0, count - 1, "WITHSCORES")
    pairs = zip(found[::2], found[1::2], strict=True)
    return [(one.decode(errors="replace"), int(float(at))) for one, at in pairs]


async def fire(store: Store, sender: Sender, partition: Partition, command: object) -> None:
    """Sends the command to each aggregate whose time has come, until cancelled.

    The command's own commit takes it off the schedule, so a crash here only repeats it.
    """
    complaint = Complaint("cannot fire what is due; trying again", partition=partition.name)

    async def send(aggregate_id: str, at: int) -> bool:
        """False if it has to be sent again, at this time or at one that the aggregate has set."""
        try:
            await sender.ask(partition, aggregate_id, "", command, f"due {at}")
        except Refusal as refusal:
            if may_pass(refusal):
                raise
            if refusal.code == "too_early":
                return False
        # A refused command commits nothing, and must not be sent for ever.
        await store.link.run(_UNSCHEDULE, [partition.schedule], [aggregate_id, at])
        return True

    while True:
        wait = _LOOK_SECONDS
        try:
            if first := await earliest(store, partition, 1):
                wait = min(wait, (first[0][1] - store.clock.now() + 5) / 1000)
            if wait <= 0:
                page, now = await earliest(store, partition, _PAGE), store.clock.now()
                if not all(await all_of(send(*one) for one in page if one[1] <= now)):
                    wait = _AGAIN_SECONDS
            complaint.withdraw()
        except (StoreError, Refusal) as error:
            wait = _LOOK_SECONDS
            complaint.make(error)
        await asyncio.sleep(max(wait, 0.005))
