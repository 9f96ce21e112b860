"""Commands that fall due. An aggregate has one time at most, set in the commit of its event."""

from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.engine import sleeping
from fivefold.engine.commit import Writes
from fivefold.engine.job import Job, Progress
from fivefold.engine.partition import Partition
from fivefold.engine.sender import Sender, is_retryable
from fivefold.engine.throttle import Throttle
from fivefold.runtime.tasks import all_of
from fivefold.store.archive import ArchiveDown
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in, text

_UNSCHEDULE = Script(__file__, "unschedule")
_PAGE = 250
_MARGIN_MS = 5
_LOOK_SECONDS = 0.5
_AGAIN_SECONDS = 0.05


def set_due(writes: Writes, partition: Partition, aggregate_id: str, at: int | None) -> None:
    """Sets when an aggregate is due. None takes it off the schedule."""
    writes.members[partition.schedule, aggregate_id] = at


async def earliest(store: Store, partition: Partition, count: int) -> list[tuple[str, int]]:
    key = partition.schedule
    found = await store.connection.one(key, "ZRANGE", key, 0, count - 1, "WITHSCORES")
    return [(text(one), int(float(at))) for one, at in fields_in(found).items()]


def firing(store: Store, sender: Sender, partition: Partition, command: object, slot: int) -> Job:
    """The job that sends the command to each aggregate whose time has come.

    The command's own commit takes it off the schedule, so a crash here only repeats it. The log
    wakes it, since a time is only ever set by a logged event, or moved to a later one.
    """
    unreachable: set[str] = set()
    """Those that could not wake. They wait for the archive, and must not hold up the others."""

    async def send(aggregate_id: str, at: int) -> bool:
        """Sends the command. Returns False if it has to be sent again, now or at a new time."""
        try:
            await sender.ask(partition, aggregate_id, "", command, f"due {at}")
        except Refusal as refusal:
            if is_retryable(refusal):
                if not await sleeping.is_asleep(store, partition, aggregate_id):
                    raise
                unreachable.add(aggregate_id)
                return False
            if refusal.code == "too_early":
                return False
        # A refused command commits nothing, and must not be sent for ever.
        await store.connection.run(_UNSCHEDULE, [partition.schedule], [aggregate_id, at])
        return True

    async def reachable(count: int) -> list[tuple[str, int]]:
        found = await earliest(store, partition, count + len(unreachable))
        return [one for one in found if one[0] not in unreachable][:count]

    async def step() -> Progress:
        if unreachable:
            with suppress(ArchiveDown):
                await store.archive.check()
                unreachable.clear()
        if not (first := await reachable(1)):
            return Progress()
        if (wait_ms := first[0][1] + _MARGIN_MS - store.clock.now()) > 0:
            return Progress(again_in=wait_ms / 1000)
        page, now = await reachable(_PAGE), store.clock.now()
        fired = await all_of(send(*one) for one in page if one[1] <= now)
        return Progress(sum(fired), more=True, again_in=None if all(fired) else _AGAIN_SECONDS)

    throttle = Throttle(_LOOK_SECONDS)
    return Job("schedule", step, partition.name, [partition.log], slot, throttle=throttle)
