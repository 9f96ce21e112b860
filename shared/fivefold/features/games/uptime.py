"""How a partition's uptime is stored: a hash of `seen`, `outages`, `upgraded` and `last_due`."""

import msgspec

from fivefold.engine.commit import Writes
from fivefold.features.games.clocks import Outage, Uptime
from fivefold.features.games.keys import GamePartition
from fivefold.store.opening import Store

SEEN, OUTAGES, UPGRADED, LAST_DUE = "seen", "outages", "upgraded", "last_due"


async def read(store: Store, partition: GamePartition) -> Uptime:
    seen, outages, upgraded, last_due = await store.connection.one(
        partition.uptime, "HMGET", partition.uptime, SEEN, OUTAGES, UPGRADED, LAST_DUE
    )
    if last_due is None or not last_due.isdigit():
        last_due = await _last_in_schedule(store, partition)
    try:
        return Uptime(
            int(seen or 0),
            msgspec.msgpack.decode(outages or b"\x90", type=tuple[Outage, ...]),
            int(upgraded or 0),
            int(last_due),
        )
    except ValueError:
        # Damage here must not stop play. The next sign of life writes over it.
        return Uptime(last_due=int(last_due))


async def _last_in_schedule(store: Store, partition: GamePartition) -> int:
    """Stands in for `last_due` after an upgrade or a restore, when any entry may be a clock."""
    key = partition.schedule
    last = await store.connection.one(key, "ZRANGE", key, -1, -1, "WITHSCORES")
    return int(float(last[1])) if last else 0


async def may_have_clocks(store: Store, partition: GamePartition, uptime: Uptime) -> bool:
    """Whether a clock may be running. Only then do gateways send heartbeats."""
    if not uptime.last_due:
        return False
    key = partition.schedule
    return bool(await store.connection.one(key, "ZCOUNT", key, "-inf", uptime.last_due))


def write(writes: Writes, partition: GamePartition, uptime: Uptime, stored: Uptime) -> None:
    writes.fields[partition.uptime, SEEN] = b"%d" % uptime.seen
    writes.fields[partition.uptime, LAST_DUE] = b"%d" % uptime.last_due
    if uptime.outages != stored.outages or not stored.seen:
        writes.fields[partition.uptime, OUTAGES] = msgspec.msgpack.encode(uptime.outages)
