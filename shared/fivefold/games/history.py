"""Reads the truth: each game's events, and the partition logs that list what began and ended."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from fivefold import ids
from fivefold.games.events import Event, Lifecycle
from fivefold.store import keys
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

Entry = tuple[bytes, list[bytes]]
"""A stream entry as Redis gives it: its id, then its field names and values in turn."""


class LogEntry(Struct, array_like=True, frozen=True, gc=False):
    """A lifecycle event, with enough of its game that no reader has to look the game up.

    This is a storage contract, like the events.
    """

    game: str
    version: int
    command: bytes
    opened_at: int
    rules: str
    players: tuple[str, ...]
    practice: bool
    event: Lifecycle


encode = msgspec.msgpack.Encoder().encode
decode_event = msgspec.msgpack.Decoder(Event).decode
decode_log_entry = msgspec.msgpack.Decoder(LogEntry).decode


def number_of(entry_id: bytes) -> int:
    """Entries of games and logs have the ids 0-1, 0-2 and so on."""
    return int(entry_id.partition(b"-")[2])


def decode_events(game: str, entries: Sequence[Entry] | Exception, after: int = 0) -> list[Event]:
    if isinstance(entries, Exception):
        raise Damaged(f"Game {game} cannot be read: {entries}")
    if entries and entries[-1][0] != b"0-%d" % (after + len(entries)):
        raise Damaged(f"Game {game} has a gap in its versions. Run `fivefold audit`.")
    try:
        return [decode_event(fields[1]) for _, fields in entries]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"Game {game} has an unreadable event: {error}") from None


async def read_events(store: Store, game: str, after: int = 0) -> list[Event]:
    """A game's events after a version; none if there is no such game."""
    if not store.holds(game):
        return []
    key = keys.game(game)
    entries = await store.link.one(key, "XRANGE", key, f"0-{after + 1}", "+", confirmed=True)
    return decode_events(game, entries, after)


async def read_entries(store: Store, games: Iterable[str]) -> dict[str, Any]:
    """Many games in one round trip, each as `decode_events` takes it."""
    by_partition: defaultdict[int, list[str]] = defaultdict(list)
    for game in games:
        by_partition[ids.partition_of(game)].append(game)

    async def read(group: list[str]) -> Iterable[tuple[str, Any]]:
        requests = [("XRANGE", keys.game(game), "-", "+") for game in group]
        key = keys.game(group[0])
        replies = await store.link.read(key, requests, confirmed=True, keep_errors=True)
        return zip(group, replies, strict=True)

    groups = await asyncio.gather(*map(read, by_partition.values()))
    return {game: entries for group in groups for game, entries in group}


async def game_exists(store: Store, game: str) -> bool:
    return bool(await store.link.one(keys.game(game), "EXISTS", keys.game(game)))


async def read_stream(store: Store, key: str, after: int, count: int) -> list[Entry]:
    request = ("XRANGE", key, f"0-{after + 1}", "+", "COUNT", count)
    entries: list[Entry] = await store.link.one(key, *request, confirmed=True)
    return entries


async def read_log(
    store: Store, partition: int, after: int, count: int
) -> list[tuple[int, LogEntry]]:
    entries = await read_stream(store, keys.PARTITIONS[partition].log, after, count)
    try:
        return [(number_of(entry), decode_log_entry(fields[1])) for entry, fields in entries]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"The log of partition {partition} is unreadable: {error}") from None


async def walk_log(
    store: Store, partition: int, after: int = 0
) -> AsyncIterator[tuple[int, LogEntry]]:
    while page := await read_log(store, partition, after, 500):
        for numbered in page:
            yield numbered
        after = page[-1][0]


async def stream_end(store: Store, key: str) -> int:
    """The number of a game's or a log's last entry."""
    last = await store.link.one(key, "XREVRANGE", key, "+", "-", "COUNT", 1, confirmed=True)
    return number_of(last[0][0]) if last else 0
