"""A partition as of one moment, and its games one by one, while play goes on.

A log only grows, and a game that has ended never changes. So a position in the log fixes which
games there were and which had ended, and only the open ones need care when they are read.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from fivefold import ids
from fivefold.batches import batched
from fivefold.engine import sleeping, streams
from fivefold.engine.sleeping import Mark
from fivefold.engine.streams import Entries
from fivefold.features.games import history, sealing
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import Ending
from fivefold.features.games.history import LogEntry
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged, StoreDown
from fivefold.store.opening import Store
from fivefold.store.reads import LAST_ID, read_atomically, read_undamaged
from fivefold.store.replies import fields_in, text


class Snapshot(NamedTuple):
    partition: int
    end: int
    """The number of the log's last entry, also if that has been deleted."""
    challenges: dict[str, bytes]
    seeded: set[str]
    """The open games that are in Redis, which have a live seed there."""
    schedule: dict[str, int]
    uptime: dict[bytes, bytes]
    asleep: dict[str, Mark]
    slept: int
    """The latest step that has put a game to sleep. Later marks have higher numbers."""
    sleeping: int
    """The stored count of `asleep`."""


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


class StoredGame(Struct):
    entries: Entries
    seed: bytes = b""
    appended: int = 0
    """For a game that was open at the snapshot: how many events it has ever been given."""
    no_op_keys: dict[bytes, bytes] = {}
    """Also only for such a game."""


class Whole(NamedTuple):
    events: list[bytes]
    no_op_keys: dict[bytes, bytes]
    seed: bytes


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
        ("HMGET", partition.archived, sleeping.SLEPT, sleeping.SLEEPING),
        *(("HGETALL", key) for key in partition.buckets("asleep")),
    ]
    replies = await read_undamaged(store, requests, f"partition {number}")
    end, counts, seeded, uptime, due, progress, *marks = replies
    if not end.startswith(b"0-"):
        raise Damaged(f"The log of partition {number} has been given the entry {text(end)}.")
    challenges = {text(scope): count for scope, count in fields_in(counts).items()}
    schedule = {text(game): int(float(at)) for game, at in fields_in(due).items()}
    return Snapshot(
        partition=number,
        end=streams.number_of(end),
        challenges=challenges,
        seeded=set(map(text, seeded)),
        schedule=schedule,
        uptime=fields_in(uptime),
        asleep={
            text(game): Mark.decode(mark)
            for pairs in marks
            for game, mark in fields_in(pairs).items()
        },
        slept=int(progress[0] or 0),
        sleeping=int(progress[1] or 0),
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
    for entries in ended.values():
        if isinstance(entries, StoreDown):
            raise entries
    found = {game: StoredGame(entries) for game, entries in ended.items()}
    return found | await read_open(store, [one.game for one in listings if not one.ended])


async def read_open(store: Store, games: Sequence[str]) -> dict[str, StoredGame]:
    """Games of one partition as they are now: in Redis, asleep, or ended since they were listed."""
    found: dict[str, StoredGame] = {}
    while unread := [game for game in games if game not in found]:
        partition = game_keys.partition_of(unread[0])
        before, _ = await _read_beside(store, partition, unread)
        entries = await history.read_entries(store, unread)
        after, keys = await _read_beside(store, partition, unread)
        for game in unread:
            if isinstance(stored := entries[game], StoreDown):
                raise stored
            # A seed changes in the commit of an event, so one that has not goes with these events.
            if (before[game].seed, before[game].mark) != (after[game].seed, after[game].mark):
                continue
            seed, _, appended, no_op_keys = before[game]
            if isinstance(stored, streams.Archived):
                no_op_keys = stored.no_op_keys
            if isinstance(stored, streams.Asleep):
                try:
                    seed = sealing.seed_of(keys, game, stored.source)
                except Damaged as damage:
                    stored = damage
            found[game] = StoredGame(stored, seed, appended, no_op_keys)
    return found


async def read_asleep(
    store: Store, snapshot: Snapshot, games: Sequence[str]
) -> dict[str, Whole | Exception]:
    """Games that slept at the snapshot, as they were then. Raises `ArchiveDown`."""
    key, found = game_keys.PARTITIONS[snapshot.partition].sealing, dict[str, Whole | Exception]()
    # A key may be deleted after a copy is read, or made before.
    keys = await store.connection.one(key, "HVALS", key)
    copies = await sleeping.find(store, {game: snapshot.asleep[game] for game in games})
    keys += await store.connection.one(key, "HVALS", key)
    for game, copy in copies.items():
        if isinstance(copy, StoreDown):
            raise copy
        try:
            if isinstance(copy, Exception):
                raise copy
            stream = copy.at_mark()
            found[game] = Whole(stream.events, stream.no_op_keys, sealing.seed_of(keys, game, copy))
        except Damaged as damage:
            found[game] = damage
    return found


class _Beside(NamedTuple):
    """What Redis has beside a game's events."""

    seed: bytes
    mark: bytes
    appended: int
    no_op_keys: dict[bytes, bytes]


async def _read_beside(
    store: Store, partition: game_keys.GamePartition, games: Sequence[str]
) -> tuple[dict[str, _Beside], list[bytes]]:
    """Also returns the sealing keys. A key of the wrong type counts as empty."""
    requests: list[Request] = [("HVALS", partition.sealing)]
    for game in games:
        requests += (("HGET", partition.seeds, game), ("HGET", partition.marks(game), game))
        requests += ((LAST_ID, partition.stream(game)), ("HGETALL", partition.no_op_keys(game)))
    replies = await read_atomically(store, requests)
    keys, *rest = (None if isinstance(reply, Exception) else reply for reply in replies)
    found = {
        game: _Beside(
            seed or b"", mark or b"", streams.number_of(end or b"0-0"), fields_in(pairs or [])
        )
        for game, (seed, mark, end, pairs) in zip(games, batched(rest, 4), strict=True)
    }
    return found, keys or []
