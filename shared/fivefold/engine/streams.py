"""The one reader of streams and logs: Redis first, then the archive.

Their entries have the ids 0-1, 0-2 and so on.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import TypeVar

import msgspec

from fivefold.engine import archived, id_filter, sleeping
from fivefold.engine.partition import Partition
from fivefold.store import keys
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged, StoreDown
from fivefold.store.opening import Store

E = TypeVar("E")

Entry = tuple[bytes, list[bytes]]
"""A stream entry as Redis gives it: its id, then its field names and values in turn."""
Entries = list[Entry] | Exception
"""An exception where the stream is damaged, or is in an archive that cannot be reached."""

_PAGE = 1000

encode = msgspec.msgpack.Encoder().encode


def number_of(entry_id: bytes) -> int:
    return int(entry_id.partition(b"-")[2])


class Archived(list[Entry]):
    """Entries that were read from the archive."""

    def __init__(self, stream: archived.Stream, after: int, count: int | None) -> None:
        numbered = enumerate(stream.events[after:][:count], after + 1)
        super().__init__([(b"0-%d" % number, [b"e", event]) for number, event in numbered])
        self.no_op_keys = stream.no_op_keys


class Asleep(Archived):
    """Entries of an aggregate that sleeps."""

    def __init__(self, source: sleeping.Copy, after: int, count: int | None) -> None:
        super().__init__(source.at_mark(), after, count)
        self.source = source


async def read_aggregates(
    store: Store,
    partition: Partition,
    ids: Sequence[str],
    after: int = 0,
    *,
    count: int | None = None,
    confirmed: bool = True,
) -> dict[str, Entries]:
    """Reads aggregates' streams, from Redis in one round trip or else from the archive."""
    # Before the streams, so that one which wakes meanwhile is found in either form.
    slept = store.slept.get(partition.tag)
    marked: list[Request] = [("HGET", partition.marks(one), one) for one in ids] if slept else []
    requests = marked + [_range(partition.stream(one), after, None, count) for one in ids]
    # A worker mostly asks for new ids, and must not wait for a second round trip to learn that.
    if seen := 0 if confirmed else store.archived_streams.get(partition.tag, 0):
        requests += archived.filter_reads(partition, ids, seen)
    # Last, since a stream is deleted and counted in one step.
    requests.append(("HMGET", partition.archived, "streams", sleeping.SLEPT))
    *replies, progress = await store.connection.read(
        partition.log, requests, confirmed=confirmed, keep_errors=True
    )
    marks, replies = dict(zip(ids, replies[: len(marked)], strict=False)), replies[len(marked) :]
    found: dict[str, Entries] = dict(zip(ids, replies, strict=False))
    if not (absent := [one for one, entries in found.items() if entries == []]):
        return found
    if isinstance(progress, Exception):
        return found | dict.fromkeys(absent, progress)
    moved, store.slept[partition.tag] = progress
    if asleep := {one: marks[one] for one in absent if marks.get(one)}:
        found |= await _read_asleep(store, asleep, after, count)
        absent = [one for one in absent if one not in asleep]
    if absent and progress[1] != slept:
        # They may have fallen asleep after their marks were looked for.
        again = read_aggregates(store, partition, absent, after, count=count, confirmed=confirmed)
        return found | await again
    if not moved or not absent:
        return found
    moved = store.archived_streams[partition.tag] = int(moved)
    if seen and id_filter.layers_for(seen) == id_filter.layers_for(moved):
        bits = dict(zip(ids, replies[len(ids) :], strict=True))
        if all(isinstance(bits[one], list) and not id_filter.is_set(bits[one]) for one in absent):
            return found
    find = archived.find_likely if confirmed else archived.find
    for one, stream in (await find(store, partition, absent, moved)).items():
        found[one] = stream if isinstance(stream, Exception) else Archived(stream, after, count)
    return found


async def _read_asleep(
    store: Store, stored: dict[str, bytes | Exception], after: int, count: int | None
) -> dict[str, Entries]:
    found, marks = dict[str, Entries](), {}
    for one, reply in stored.items():
        try:
            if isinstance(reply, Exception):
                found[one] = reply
            # Whoever follows it and has seen all needs nothing from the archive.
            elif (mark := sleeping.Mark.decode(reply)).version > after:
                marks[one] = mark
        except Damaged as damage:
            found[one] = damage
    for one, copy in (await sleeping.find(store, marks)).items():
        found[one] = copy if isinstance(copy, Exception) else Asleep(copy, after, count)
    return found


async def read_from_redis(store: Store, partition: Partition, ids: Sequence[str]) -> list[Entries]:
    """Reads streams from Redis alone, so that the archiver never takes a copy for the original."""
    requests = [_range(partition.stream(one), 0, None, None) for one in ids]
    return await store.connection.read(partition.log, requests, confirmed=True, keep_errors=True)


async def read(
    store: Store, log: str, after: int, count: int, until: int | None = None
) -> list[Entry]:
    """A page of a log. Only its last is short."""
    while True:
        entries, moved = await _with_archived(store, log, _range(log, after, until, count), True)
        first = number_of(entries[0][0]) if entries else None
        if first == after + 1 or after >= moved:
            return entries
        if first is None or first > moved:
            break
    last = moved if until is None else min(moved, until)
    older = await archived.fetch_log(store, keys.tag_of(log), after, last, count)
    if len(older) < min(count, last - after):
        await store.archive.check()
    return [*((b"0-%d" % number, [b"e", entry]) for number, entry in older), *entries][:count]


async def walk(store: Store, log: str, after: int, until: int) -> AsyncIterator[list[Entry]]:
    """Yields a stream's entries in pages."""
    while after < until and (page := await read(store, log, after, _PAGE, until)):
        yield page
        after = number_of(page[-1][0])


async def end(store: Store, log: str, *, confirmed: bool = True) -> int:
    """The number of the last entry."""
    request = ("XREVRANGE", log, "+", "-", "COUNT", 1)
    last, moved = await _with_archived(store, log, request, confirmed)
    return max(moved, number_of(last[0][0]) if last else 0)


async def archived_end(store: Store, log: str) -> int:
    """The number of the last entry that has left Redis."""
    return int(await store.connection.one(log, "HGET", keys.archived(log), "log") or 0)


async def _with_archived(
    store: Store, log: str, request: Request, confirmed: bool
) -> tuple[list[Entry], int]:
    """The reply, and how much of the log had been archived just after it."""
    requests = [request, ("HGET", keys.archived(log), "log")]
    entries, moved = await store.connection.read(log, requests, confirmed=confirmed)
    # A partition's other streams are not archived.
    return entries, int(moved or 0) if log.endswith(":log") else 0


def _range(stream: str, after: int, until: int | None, count: int | None) -> Request:
    span = (f"0-{after + 1}", "+" if until is None else f"0-{until}")
    return ("XRANGE", stream, *span, *(("COUNT", count) if count else ()))


def decoded(whose: str, entries: Entries, decode: Callable[[bytes], E], after: int = 0) -> list[E]:
    """An aggregate's events. Raises `Damaged`, whose text begins with `whose`."""
    if isinstance(entries, StoreDown):
        raise entries
    if isinstance(entries, Exception):
        raise Damaged(f"{whose} cannot be read: {entries}")
    if entries and entries[-1][0] != b"0-%d" % (after + len(entries)):
        raise Damaged(f"{whose} has a gap in its versions. Run `fivefold audit`.")
    try:
        return [decode(fields[1]) for _, fields in entries]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"{whose} has an unreadable event: {error}") from None
