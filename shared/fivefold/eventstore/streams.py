"""The one reader of streams and logs. Their entries have the ids 0-1, 0-2 and so on."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import TypeVar

import msgspec

from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

E = TypeVar("E")

Entry = tuple[bytes, list[bytes]]
"""A stream entry as Redis gives it: its id, then its field names and values in turn."""
Entries = list[Entry] | Exception
"""An exception where the key is no stream."""

_PAGE = 1000

encode = msgspec.msgpack.Encoder().encode


def number_of(entry_id: bytes) -> int:
    return int(entry_id.partition(b"-")[2])


async def read_many(
    store: Store,
    streams: Sequence[str],
    after: int = 0,
    *,
    until: int | None = None,
    count: int | None = None,
    confirmed: bool = True,
) -> list[Entries]:
    """Streams of one slot, in one round trip."""
    span = (f"0-{after + 1}", "+" if until is None else f"0-{until}")
    requests = [("XRANGE", key, *span, *(("COUNT", count) if count else ())) for key in streams]
    return await store.link.read(streams[0], requests, confirmed=confirmed, keep_errors=True)


async def read(
    store: Store, stream: str, after: int, count: int, until: int | None = None
) -> list[Entry]:
    [entries] = await read_many(store, [stream], after, until=until, count=count)
    if isinstance(entries, Exception):
        raise Damaged(f"{stream} cannot be read: {entries}")
    return entries


async def walk(store: Store, stream: str, after: int, until: int) -> AsyncIterator[list[Entry]]:
    """In pages."""
    while after < until and (page := await read(store, stream, after, _PAGE, until)):
        yield page
        after = number_of(page[-1][0])


async def end(store: Store, stream: str, *, confirmed: bool = True) -> int:
    """The number of the last entry."""
    request = ("XREVRANGE", stream, "+", "-", "COUNT", 1)
    last = await store.link.one(stream, *request, confirmed=confirmed)
    return number_of(last[0][0]) if last else 0


def decoded(whose: str, entries: Entries, decode: Callable[[bytes], E], after: int = 0) -> list[E]:
    """An aggregate's events. Raises `Damaged`, whose text begins with `whose`."""
    if isinstance(entries, Exception):
        raise Damaged(f"{whose} cannot be read: {entries}")
    if entries and entries[-1][0] != b"0-%d" % (after + len(entries)):
        raise Damaged(f"{whose} has a gap in its versions. Run `fivefold audit`.")
    try:
        return [decode(fields[1]) for _, fields in entries]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"{whose} has an unreadable event: {error}") from None
