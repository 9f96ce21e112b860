"""Moves a partition's log to the archive, with the streams of the aggregates that it ends.

Each step copies, reads the copy back, and only then deletes, in one conditional script. So it may
be killed anywhere, and two may run at once.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple

import structlog

from fivefold.batches import batched
from fivefold.engine import archived, id_filter, streams
from fivefold.engine.commit import Conflict
from fivefold.engine.partition import Partition
from fivefold.engine.streams import Entry, number_of
from fivefold.engine.subscription import E, Log, decode_batch
from fivefold.runtime.tasks import both
from fivefold.store.archive import Row, Step
from fivefold.store.connection import Request, Script
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.reads import read_undamaged
from fivefold.store.replies import fields_in, text

NAME = "archiver"
ENTRIES_PER_STEP = 400

_DELETE = Script(__file__, "delete_archived")
# Redis serves nobody else while it builds a reply.
_STREAMS_PER_READ = 20
_ADVANCE = (
    "INSERT INTO progress VALUES (?, ?) ON CONFLICT (log) DO UPDATE SET number = excluded.number"
    " WHERE progress.number < excluded.number"
)

logger = structlog.get_logger()


class Archivable(NamedTuple, Generic[E]):
    """What the entries of one kind of log mean to the archive."""

    decode: Callable[[bytes], E]
    time_of: Callable[[E], int]
    ends: Callable[[E], tuple[str, int] | None] = lambda _: None
    """The aggregate that an entry ends, with its last version."""
    plain_rows: Callable[[E], Iterable[tuple[str, Row]]] = lambda _: ()
    """Each with its table."""
    tables: Mapping[str, tuple[str, ...]] = {}
    """Those of its plain rows, each with its primary key."""
    amend: Callable[[Store, Sequence[str]], Awaitable[list[Step]]] | None = None
    """Takes the aggregates that a step ends. Gives statements to run once their rows are in."""


class Progress(NamedTuple):
    log: int
    streams: int


async def read_progress(store: Store, partition: Partition) -> Progress:
    key = partition.archived
    found = await store.connection.one(key, "HMGET", key, *Progress._fields)
    return Progress(*(int(number or 0) for number in found))


async def read_backlog(store: Store, partition: Partition) -> tuple[Progress, int]:
    """Reads the progress and the log's length in Redis at one moment, so no entry counts twice."""
    requests: list[Request] = [
        ("HMGET", partition.archived, *Progress._fields),
        ("XLEN", partition.log),
    ]
    found, waiting = await read_undamaged(store, requests, f"partition {partition.name}")
    return Progress(*(int(number or 0) for number in found)), waiting


def plain_rows(
    kind: Archivable[E], partition: Partition, number: int, entry: E
) -> list[tuple[str, Row]]:
    """Derives the plain rows. An entry that makes no sense has none, and the audit reports it."""
    with suppress(ValueError, LookupError, OverflowError):
        return [(table, (partition.tag, number, *row)) for table, row in kind.plain_rows(entry)]
    return []


async def step(
    store: Store,
    partition: Partition,
    kind: Archivable[E],
    until: int | None,
    young: range | None,
    most: int = ENTRIES_PER_STEP,
) -> int:
    """Moves entries up to a number or a `young` time, and says how many. May raise `Conflict`."""
    before = await read_progress(store, partition)
    log = Log(partition.name, partition.log, kind.decode)
    for count in (1, most):
        entries = await streams.read(store, log.stream, before.log, count, until)
        batch = decode_batch(log, before.log, entries, kind.decode)
        numbered = list(zip(batch.numbers, batch.entries, strict=True))
        staying = (n for n, one in numbered if young and kind.time_of(one) in young)
        last = next(staying, batch.checkpoint + 1) - 1
        if not (entries := [entry for entry in entries if number_of(entry[0]) <= last]):
            if batch.unknown and not batch.entries:
                raise batch.unknown
            return 0
    numbered = [(number, entry) for number, entry in numbered if number <= last]
    versions = dict(filter(None, (kind.ends(entry) for _, entry in numbered)))
    ended = await _read_whole(store, partition, versions)
    rows = [row for one in numbered for row in plain_rows(kind, partition, *one)]

    await store.archive.pair()
    amendments = await kind.amend(store, list(versions)) if kind.amend and versions else []
    await _copy(store, partition, ended, entries, rows, amendments)
    await _delete(store, partition, before, ended, entries[-1])
    if not store.restoring:
        for damaged in versions.keys() - ended.keys():
            logger.error("left a damaged stream out of the archive; run an audit", id=damaged)
    return len(entries)


async def take_in(store: Store, partition: Partition, ended: Mapping[str, archived.Stream]) -> None:
    """Puts restored streams straight into the archive, ahead of their log."""
    if ended:
        before = await read_progress(store, partition)
        await store.archive.pair()
        await _copy(store, partition, ended, [], [], [])
        await _delete(store, partition, before, ended, None)


def whole_events(entries: list[Entry]) -> list[bytes] | None:
    """Returns a stream's events, or None if it has a gap, which the archive could not show."""
    is_whole = entries and entries[-1][0] == b"0-%d" % len(entries)
    return [fields[1] for _, fields in entries] if is_whole else None


async def _read_whole(
    store: Store, partition: Partition, versions: dict[str, int]
) -> dict[str, archived.Stream]:
    found, ids = {}, list(versions)
    for some in batched(ids, _STREAMS_PER_READ):
        requests: list[Request] = [("HGETALL", partition.no_op_keys(one)) for one in some]
        stored, no_ops = await both(
            streams.read_from_redis(store, partition, some),
            store.connection.read(partition.log, requests, keep_errors=True),
        )
        for one, entries, pairs in zip(some, stored, no_ops, strict=True):
            events = None if isinstance(entries, Exception) else whole_events(entries)
            if events and len(events) == versions[one] and isinstance(pairs, list):
                keys = dict(sorted(fields_in(pairs).items()))
                found[one] = archived.Stream(events, keys)
    return found


async def _copy(
    store: Store,
    partition: Partition,
    ended: Mapping[str, archived.Stream],
    entries: list[Entry],
    rows: list[tuple[str, Row]],
    amendments: list[Step],
) -> None:
    packed = {one: archived.pack(stream) for one, stream in ended.items()}
    numbered = [(number_of(entry_id), fields[1]) for entry_id, fields in entries]
    tables: defaultdict[str, list[Row]] = defaultdict(list)
    tables["logs"] += [(partition.tag, *entry) for entry in numbered]
    tables["streams"] += packed.items()
    for table, row in rows:
        tables[table].append(row)
    steps: list[Step] = [
        (
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(some[0]))}) ON CONFLICT DO NOTHING",
            some,
        )
        for table, some in tables.items()
        if some
    ]
    # First, so that two archivers on one log wait for each other and do not deadlock.
    steps[:0] = [(_ADVANCE, [(partition.tag, numbered[-1][0] if numbered else 0)])]
    steps += amendments
    if packed and entries:
        marks = ", ".join("?" * len(packed))
        steps.append((f"DELETE FROM sleeping WHERE id IN ({marks})", [tuple(packed)]))
    await store.archive.write(steps)
    await _read_back(store, partition, packed, numbered)


async def _read_back(
    store: Store, partition: Partition, packed: dict[str, bytes], numbered: list[tuple[int, bytes]]
) -> None:
    copies = await archived.fetch(store, list(packed))
    for one, content in packed.items():
        copy = copies.get(one, b"")
        # Another zlib may pack the same stream differently.
        if copy != content and archived.unpack(copy) != archived.unpack(content):
            raise _differs(f"the stream {one}")
    if numbered:
        first, last = numbered[0][0], numbered[-1][0]
        copied = await archived.fetch_log(store, partition.tag, first - 1, last, len(numbered) + 1)
        if copied != numbered:
            raise _differs(f"entries {first} to {last} of the log {partition.tag}")


def _differs(what: str) -> Damaged:
    return Damaged(
        f"The archive holds other bytes than Redis for {what}, so nothing more is moved or deleted."
        " Find out who else writes to it. If Redis is right, delete those rows from the archive."
    )


async def _delete(
    store: Store,
    partition: Partition,
    before: Progress,
    ended: Mapping[str, archived.Stream],
    last: Entry | None,
) -> None:
    names = [partition.archived, partition.archived_ids, partition.log]
    args: list[str | bytes | int] = [*before, id_filter.BITS_SET]
    args += (number_of(last[0]), last[1][1]) if last else (before.log, b"")
    for count, (one, stream) in enumerate(ended.items(), before.streams):
        layer = id_filter.layer_of(count)
        names += (partition.stream(one), partition.no_op_keys(one))
        args += (len(stream.events), *id_filter.bits_of(one, range(layer, layer + 1)))
    if conflict := await store.connection.run(_DELETE, names, args):
        raise Conflict(text(conflict))
