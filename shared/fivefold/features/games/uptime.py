"""How a partition's uptime is stored: a hash with the fields `seen`, `outages` and `upgraded`."""

import msgspec

from fivefold.engine.commit import Writes
from fivefold.features.games.clocks import Outage, Uptime
from fivefold.features.games.keys import GamePartition
from fivefold.store.opening import Store

SEEN, OUTAGES, UPGRADED = "seen", "outages", "upgraded"


async def read(store: Store, partition: GamePartition) -> Uptime:
    seen, outages, upgraded = await store.connection.one(
        partition.uptime, "HMGET", partition.uptime, SEEN, OUTAGES, UPGRADED
    )
    try:
        return Uptime(
            int(seen or 0),
            msgspec.msgpack.decode(outages or b"\x90", type=tuple[Outage, ...]),
            int(upgraded or 0),
        )
    except ValueError:
        # Damage here must not stop play. The next sign of life writes over it.
        return Uptime()


def write(writes: Writes, partition: GamePartition, uptime: Uptime, stored: Uptime) -> None:
    writes.fields[partition.uptime, SEEN] = b"%d" % uptime.seen
    if uptime.outages != stored.outages or not stored.seen:
        writes.fields[partition.uptime, OUTAGES] = msgspec.msgpack.encode(uptime.outages)
