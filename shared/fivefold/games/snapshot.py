"""A partition as of one moment, and its games one by one, while play goes on.

A log only grows, and a game that has ended never changes. So a place in the log fixes which games
there were and which had ended, and only the open ones need care when they are read.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from fivefold import ids
from fivefold.games import history
from fivefold.games.events import Ending
from fivefold.games.history import Entry, LogEntry
from fivefold.store import keys
from fivefold.store.errors import Damaged
from fivefold.store.link import Request, Script
from fivefold.store.opening import Store

_READ_ATOMICALLY = Script(__file__, "read_atomically")
_END = "LAST-ID"
_PAGE = 1000
_GAMES_PER_GLANCE = 25


class Snapshot(NamedTuple):
    partition: int
    end: int
    """The number of the log's last entry, also if that has been deleted."""
    challenges: dict[str, bytes]
    seeded: set[str]
    """The games that have a live seed."""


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
    entries: list[Entry] | Exception
    seed: bytes = b""
    appended: int = 0
    """For a game that was open at the snapshot: how many events it has ever been given."""


Flaw = Callable[[int, int, str], None]
"""Called with the first and the last number of some log entries, and what is there instead."""


async def read_atomically(store: Store, requests: Sequence[Request]) -> list[Any]:
    """Reads at one moment. Each names its key second, and Redis's errors are among the replies."""
    names = [str(request[1]) for request in requests]
    args = [word for command, _, *rest in requests for word in (len(rest) + 1, command, *rest)]
    replies: list[Any] = await store.link.run(_READ_ATOMICALLY, names, args)
    return replies


async def take_snapshot(store: Store, partition: int) -> Snapshot:
    home = keys.PARTITIONS[partition]
    requests = [(_END, home.log), ("HGETALL", home.challenges), ("HKEYS", home.seeds)]
    end, counts, seeded = replies = await read_atomically(store, requests)
    if any(isinstance(reply, Exception) for reply in replies):
        raise Damaged(f"A key of partition {partition} has the wrong type. Restore a backup.")
    if not end.startswith(b"0-"):
        raise Damaged(f"The log of partition {partition} has been given the entry {text(end)}.")
    challenges = dict(zip(map(text, counts[::2]), counts[1::2], strict=True))
    return Snapshot(partition, history.number_of(end), challenges, set(map(text, seeded)))


async def walk_raw(store: Store, key: str, after: int, end: int) -> AsyncIterator[list[Entry]]:
    """A log's entries up to `end`, in pages."""
    while after < end:
        request = ("XRANGE", key, f"0-{after + 1}", f"0-{end}", "COUNT", _PAGE)
        if not (page := await store.link.one(key, *request, confirmed=True)):
            return
        yield page
        after = history.number_of(page[-1][0])


async def walk_entries(
    store: Store, partition: int, after: int, end: int, flaw: Flaw
) -> AsyncIterator[tuple[int, LogEntry]]:
    """Goes on past missing and unreadable entries, and tells `flaw` of them."""
    async for page in walk_raw(store, keys.PARTITIONS[partition].log, after, end):
        for entry_id, fields in page:
            number = history.number_of(entry_id)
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
    store: Store, cut: Snapshot, flaw: Flaw, wanted: Callable[[LogEntry], bool] = lambda entry: True
) -> AsyncIterator[Listing]:
    """Games as they ended, then those still open. It keeps only open games in memory."""
    open_games: dict[str, Listing] = {}
    async for number, entry in walk_entries(store, cut.partition, 0, cut.end, flaw):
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
    for start in range(0, len(playing), _GAMES_PER_GLANCE):
        games = playing[start : start + _GAMES_PER_GLANCE]
        seeds_key = keys.PARTITIONS[ids.partition_of(games[0])].seeds
        requests: list[Request] = [("HMGET", seeds_key, *games)]
        for game in games:
            requests += [("XRANGE", keys.game(game), "-", "+"), (_END, keys.game(game))]
        seeds, *replies = await read_atomically(store, requests)
        for game, seed, entries, end in zip(games, seeds, replies[::2], replies[1::2], strict=True):
            appended = history.number_of(end) if isinstance(end, bytes) else 0
            found[game] = StoredGame(entries, seed or b"", appended)
    return found


async def walk_keys(store: Store, pattern: str) -> AsyncIterator[list[str]]:
    """Matching keys, from every server that may hold a partition. Some may come twice."""
    for home in {store.link.topology.node_of(home.log): home for home in keys.PARTITIONS}.values():
        async for names in store.link.pages(home.log, ("SCAN",), ("MATCH", pattern, "COUNT", 5000)):
            yield list(map(text, names))


def text(raw: bytes) -> str:
    """A stored name, which someone may have replaced with any bytes."""
    return raw.decode(errors="backslashreplace")
