"""Reads the truth: each game's events, and the partition logs that list what began and ended."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple, replace

from fivefold.engine import streams
from fivefold.engine.streams import Entries
from fivefold.engine.subscription import Log
from fivefold.features.games import keys
from fivefold.features.games.conduct import Conduct, conduct_in
from fivefold.features.games.events import (
    ChallengeSent,
    Event,
    First,
    GameFinished,
    GameStarted,
    Lifecycle,
    Terms,
)
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import Damaged, StoreDown
from fivefold.store.opening import Store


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
    terms: Terms | None = None
    """Without `scoring`, which is large."""
    conduct: tuple[Conduct, ...] = ()
    """By seat, when a duel or table finishes. Entries from before format 3 have none."""

    @property
    def private(self) -> bool:
        return bool(self.terms and self.terms.private)

    @property
    def is_ranked(self) -> bool:
        """Whether its game is of a kind that counts on boards and profiles."""
        return not (self.practice or self.private)


decode_event = msgspec.msgpack.Decoder(Event).decode
decode_log_entry = msgspec.msgpack.Decoder(LogEntry).decode


def log_entry(game: str, events: Sequence[Event], version: int, command: bytes) -> LogEntry:
    """Returns what the log says of the lifecycle event at `version`."""
    first, event = events[0], events[version - 1]
    assert isinstance(first, First)
    assert isinstance(event, Lifecycle)
    has_result = isinstance(event, GameFinished) and len(first.players) > 1
    return LogEntry(
        game,
        version,
        command,
        opened_at=first.at,
        rules=first.rules,
        players=first.players,
        practice=first.practice,
        event=event,
        terms=replace(first.terms, scoring=None) if first.terms else None,
        conduct=conduct_in(events) if has_result else (),
    )


def encode(stored: Event | LogEntry) -> bytes:
    """Stored bytes never change, so fields that were added later are left off while unused."""
    if type(stored) is GameStarted and stored.terms is None:
        return _without_last(1, stored)
    if type(stored) is ChallengeSent and stored.terms is None:
        return _without_last(1 if stored.expires_at or stored.auto_claim else 3, stored)
    if type(stored) is LogEntry:
        *start, event, terms, conduct = astuple(stored)
        added = (terms, conduct) if terms or conduct else ()
        return streams.encode((*start, Raw(encode(event)), *added))
    return streams.encode(stored)


def _without_last(count: int, event: Event) -> bytes:
    return streams.encode((event.__struct_config__.tag, *astuple(event)[:-count]))


async def read_entries(
    store: Store,
    games: Iterable[str],
    after: int = 0,
    *,
    count: int | None = None,
    confirmed: bool = True,
) -> dict[str, Entries]:
    """The one function that reads games' streams. Many take one round trip."""
    by_partition: defaultdict[keys.GamePartition, list[str]] = defaultdict(list)
    for game in games:
        by_partition[keys.partition_of(game)].append(game)

    reads = [
        streams.read_aggregates(store, partition, group, after, count=count, confirmed=confirmed)
        for partition, group in by_partition.items()
    ]
    if len(reads) == 1:
        return await reads[0]
    groups = await all_of(reads)
    return {game: entries for group in groups for game, entries in group.items()}


def decode_events(game: str, entries: Entries, after: int = 0) -> list[Event]:
    return streams.decoded(f"Game {game}", entries, decode_event, after)


async def read_events(store: Store, game: str, after: int = 0) -> list[Event]:
    """A game's events after a version; none if there is no such game."""
    if not store.holds(game):
        return []
    return decode_events(game, (await read_entries(store, [game], after))[game], after)


async def read_first(store: Store, game: str) -> Event | None:
    entries = (await read_entries(store, [game], count=1, confirmed=False))[game]
    return next(iter(decode_events(game, entries)), None)


async def game_exists(store: Store, game: str) -> bool:
    entries = (await read_entries(store, [game], count=1, confirmed=False))[game]
    if isinstance(entries, StoreDown):
        raise entries
    return bool(entries)


async def has_seed(store: Store, game: str) -> bool:
    """A game has one from its first event to its last, so this says whether it is open."""
    key = keys.partition_of(game).seeds
    return bool(await store.connection.one(key, "HEXISTS", key, game, confirmed=True))


async def read_log(
    store: Store, partition: int, after: int, count: int
) -> list[tuple[int, LogEntry]]:
    entries = await streams.read(store, keys.PARTITIONS[partition].log, after, count)
    try:
        return [(streams.number_of(at), decode_log_entry(fields[1])) for at, fields in entries]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"The log of partition {partition} is unreadable: {error}") from None


async def walk_log(
    store: Store, partition: int, after: int = 0
) -> AsyncIterator[tuple[int, LogEntry]]:
    while page := await read_log(store, partition, after, 500):
        for numbered in page:
            yield numbered
        after = page[-1][0]


async def log_ends(store: Store) -> tuple[int, ...]:
    partitions = keys.PARTITIONS[: store.partitions]
    return tuple(await all_of(streams.end(store, partition.log) for partition in partitions))


def logs(store: Store) -> list[Log]:
    partitions = keys.PARTITIONS[: store.partitions]
    return [Log(partition.name, partition.log, decode_log_entry) for partition in partitions]
