"""How a partition's uptime is stored: a hash with the fields `seen` and `outages`."""

import msgspec

from fivefold.engine.commit import Writes
from fivefold.features.games.clocks import Outage, Uptime
from fivefold.features.games.keys import GamePartition
from fivefold.store.opening import Store

SEEN, OUTAGES = "seen", "outages"


async def read(store: Store, partition: GamePartition) -> Uptime:
    seen, outages = await store.connection.one(
        partition.uptime, "HMGET", partition.uptime, SEEN, OUTAGES
    )
    try:
        return Uptime(
            int(seen or 0), msgspec.msgpack.decode(outages or b"\x90", type=tuple[Outage, ...])
        )
    except ValueError:
        # Damage here must not stop play. The next sign of life writes over it.
        return Uptime()


def write(writes: Writes, partition: GamePartition, uptime: Uptime, stored: Uptime) -> None:
    writes.fields[partition.uptime, SEEN] = b"%d" % uptime.seen
    if uptime.outages != stored.outages or not stored.seen:
        writes.fields[partition.uptime, OUTAGES] = msgspec.msgpack.encode(uptime.outages)
