"""A partition as of one moment, and its games one by one, while play goes on.

A log only grows, and a game that has ended never changes. So a position in the log fixes which
games there were and which had ended, and only the open ones need care when they are read.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from fivefold import ids
from fivefold.engine import streams
from fivefold.engine.streams import Entries
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import Ending
from fivefold.features.games.history import LogEntry
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged, StoreDown
from fivefold.store.opening import Store
from fivefold.store.reads import LAST_ID, read_atomically
from fivefold.store.replies import fields_in, text


class Snapshot(NamedTuple):
    partition: int
    end: int
    """The number of the log's last entry, also if that has been deleted."""
    challenges: dict[str, bytes]
    seeded: set[str]
    """The games that have a live seed."""
    schedule: dict[str, int]
    uptime: dict[bytes, bytes]


class Listing(Struct):
    """What the log says of one game, up to the snapshot."""

    game: str
    entries: list[LogEntry]
    first: int
    last: int
    """The numbers, in the log, of the first and the last of `entries`."""

    @property
    def ended(self) -> bool:
        return isinstance(self.entries[-1].event, Ending)


class StoredGame(NamedTuple):
    entries: Entries
    seed: bytes = b""
    appended: int = 0
    """For a game that was open at the snapshot: how many events it has ever been given."""


Flaw = Callable[[int, int, str], None]
"""Called with the first and the last number of some log entries, and what is there instead."""


async def take_snapshot(store: Store, number: int) -> Snapshot:
    partition = game_keys.PARTITIONS[number]
    requests: list[Request] = [
        (LAST_ID, partition.log),
        ("HGETALL", partition.challenges),
        ("HKEYS", partition.seeds),
        ("HGETALL", partition.uptime),
        ("ZRANGE", partition.schedule, "0", "-1", "WITHSCORES"),
    ]
    end, counts, seeded, uptime, due = replies = await read_atomically(store, requests)
    if any(isinstance(reply, Exception) for reply in replies):
        raise Damaged(f"A key of partition {number} has the wrong type. Restore a backup.")
    if not end.startswith(b"0-"):
        raise Damaged(f"The log of partition {number} has been given the entry {text(end)}.")
    challenges = {text(scope): count for scope, count in fields_in(counts).items()}
    schedule = {text(game): int(float(at)) for game, at in fields_in(due).items()}
    return Snapshot(
        number,
        streams.number_of(end),
        challenges,
        set(map(text, seeded)),
        schedule,
        fields_in(uptime),
    )


async def walk_entries(
    store: Store, partition: int, after: int, end: int, flaw: Flaw
) -> AsyncIterator[tuple[int, LogEntry]]:
    """Goes on past missing and unreadable entries, and tells `flaw` of them."""
    async for page in streams.walk(store, game_keys.PARTITIONS[partition].log, after, end):
        for entry_id, fields in page:
            number = streams.number_of(entry_id)
            if number > after + 1:
                flaw(after + 1, number - 1, "nothing")
            after = number
            try:
                entry = history.decode_log_entry(fields[1])
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                flaw(number, number, f"unreadable data ({error})")
                continue
            if ids.is_game_id(entry.game) and ids.partition_of(entry.game) == partition:
                yield number, entry
            else:
                flaw(number, number, f"the game {entry.game!r}, which belongs elsewhere")
    if after < end:
        flaw(after + 1, end, "nothing")


async def walk_games(
    store: Store,
    snapshot: Snapshot,
    flaw: Flaw,
    wanted: Callable[[LogEntry], bool] = lambda entry: True,
) -> AsyncIterator[Listing]:
    """Games as they ended, then those still open. It keeps only open games in memory."""
    open_games: dict[str, Listing] = {}
    async for number, entry in walk_entries(store, snapshot.partition, 0, snapshot.end, flaw):
        if not wanted(entry):
            continue
        listing = open_games.setdefault(entry.game, Listing(entry.game, [], number, number))
        listing.entries.append(entry)
        listing.last = number
        if listing.ended:
            yield open_games.pop(entry.game)
    for listing in open_games.values():
        yield listing


async def read_games(store: Store, listings: Sequence[Listing]) -> dict[str, StoredGame]:
    """Games of one partition. An open one comes with the seed that is in force at its end."""
    ended = await history.read_entries(store, (one.game for one in listings if one.ended))
    found = {game: StoredGame(entries) for game, entries in ended.items()}
    playing = [one.game for one in listings if not one.ended]
    while playing:
        key = game_keys.partition_of(playing[0]).seeds
        last_ids = [(LAST_ID, game_keys.stream(game)) for game in playing]
        seeds, *ends = await read_atomically(store, [("HMGET", key, *playing), *last_ids])
        entries = await history.read_entries(store, playing)
        seeds_after = await store.connection.one(key, "HMGET", key, *playing)
        # A seed changes in the commit of an event, so one that has not goes with these events.
        for game, seed, after, end in zip(playing, seeds, seeds_after, ends, strict=True):
            if seed == after:
                appended = streams.number_of(end) if isinstance(end, bytes) else 0
                found[game] = StoredGame(entries[game], seed or b"", appended)
        playing = [game for game in playing if game not in found]
    for stored in found.values():
        if isinstance(stored.entries, StoreDown):
            raise stored.entries
    return found
