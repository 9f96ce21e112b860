"""Open aggregates that have left Redis: the marks that stay there, and the copies in the archive.

Only its mark says that an aggregate sleeps. Its copy stays in the archive until a later copy, or
its ended stream, takes its place. Either begins with the same events, so a mark can always be read.
"""

from collections.abc import Mapping
from typing import NamedTuple

from fivefold.batches import batched
from fivefold.engine import archived
from fivefold.engine.partition import Partition
from fivefold.store.archive import ArchiveDown
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

SLEPT = "slept"
"""In a partition's `archived`: the latest step that has put any to sleep."""
SLEEPING = "sleeping"
"""In a partition's `archived`: how many marks it has."""

_IDS_PER_QUERY = 200


class Mark(NamedTuple):
    """Stored as the two numbers with a space between. This is a storage contract."""

    number: int
    """That of the step which put it to sleep."""
    version: int

    @classmethod
    def decode(cls, stored: bytes) -> "Mark":
        try:
            number, version = map(int, stored.split())
        except ValueError:
            raise Damaged(f"{stored!r} is no mark of a sleeping game. Restore a backup.") from None
        return cls(number, version)


class Copy(NamedTuple):
    """An aggregate as the archive has it, at its mark or later."""

    mark: Mark
    packed: bytes
    stream: archived.Stream
    sealed: bytes
    """Its secret. An ended stream has none."""

    def at_mark(self) -> archived.Stream:
        version, no_ops = self.mark.version, self.stream.no_op_keys.items()
        kept = {key: answered for key, answered in no_ops if int(answered) <= version}
        return archived.Stream(self.stream.events[:version], kept)


async def count(store: Store, partition: Partition) -> int:
    key = partition.archived
    return int(await store.connection.one(key, "HGET", key, SLEEPING) or 0)


async def is_asleep(store: Store, partition: Partition, aggregate_id: str) -> bool:
    key = partition.marks(aggregate_id)
    return bool(await store.connection.one(key, "HEXISTS", key, aggregate_id))


async def find(store: Store, marks: Mapping[str, Mark]) -> dict[str, Copy | Damaged | ArchiveDown]:
    try:
        rows = await fetch(store, marks)
        # Second, since the ended stream arrives in the transaction that deletes the copies.
        ended = await archived.fetch(store, [one for one in marks if one not in rows])
        rows |= {one: (packed, b"") for one, packed in ended.items()}
        if len(rows) < len(marks):
            await store.archive.check()
    except ArchiveDown as down:
        return dict.fromkeys(marks, down)
    return {one: _copy(mark, rows.get(one)) for one, mark in marks.items()}


async def fetch(store: Store, marks: Mapping[str, Mark]) -> dict[str, tuple[bytes, bytes]]:
    """Reads each one's packed stream and sealed secret, from its first copy since the mark."""
    found = {}
    for some in batched(list(marks), _IDS_PER_QUERY):
        rows = await store.archive.fetch(
            "SELECT id, number, events, sealed FROM sleeping"
            f" WHERE id IN ({', '.join('?' * len(some))}) ORDER BY number DESC",
            *some,
        )
        for one, number, packed, sealed in rows:
            if number >= marks[one].number:
                found[one] = packed, sealed
    return found


def _copy(mark: Mark, row: tuple[bytes, bytes] | None) -> Copy | Damaged:
    if not row:
        return Damaged("it sleeps, but the archive has no copy of it")
    packed, sealed = row
    if isinstance(stream := archived.unpack(packed), Damaged):
        return stream
    if len(stream.events) < mark.version:
        return Damaged(f"its copy in the archive ends before version {mark.version}")
    return Copy(mark, packed, stream, sealed)
