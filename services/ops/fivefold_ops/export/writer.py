"""Writes finished games as JSON Lines, in the order in which they finished."""

import heapq
from collections.abc import AsyncIterator, Callable

import msgspec
from msgspec import Struct

from fivefold.features.games import history, snapshot
from fivefold.features.games.events import Event, GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import public_events
from fivefold.features.games.snapshot import Snapshot
from fivefold.features.imports import history as imports
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Standing
from fivefold.features.moderation.counted import marks
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RELEASED
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold_ops.export.event_file import Described
from fivefold_ops.io.output import Advance
from fivefold_ops.settings.selection import Selection

_GAMES_PER_READ = 100

_as_lines = msgspec.json.Encoder().encode_lines


class Exported(Struct):
    file: str
    games: int = 0
    events: int = 0
    voids_file: str | None = None
    voids: int = 0
    """How many of the games do not count as they were played."""
    private_left_out: int = 0
    imported_left_out: int = 0
    """All the imported results in the store. They have no events to write."""


async def export(
    store: Store,
    selection: Selection,
    write: Callable[[bytes], object],
    write_void: Callable[[bytes], object],
    name: str,
    progress: Advance,
    *,
    private: bool = False,
) -> Exported:
    snapshots = [
        await snapshot.take_snapshot(store, number) for number in selection.partitions(store)
    ]
    report, total, done = Exported(name), sum(one.end for one in snapshots), 0
    games: list[LogEntry] = []
    listed, described = await catalogue.read_all(store), set(RELEASED)

    async def flush() -> None:
        stored = await history.read_entries(store, (entry.game for entry in games))
        found = await standings.read(store, [entry.game for entry in games])
        for entry, standing in zip(games, found, strict=True):
            if entry.rules not in described:
                if entry.rules not in listed:
                    raise Damaged(f"The rule set {entry.rules} is lost. Run `fivefold audit`.")
                write(_as_lines([Described(listed[entry.rules].rules.description)]))
                described.add(entry.rules)
            write(_lines(entry, history.decode_events(entry.game, stored[entry.game])))
            report.games += 1
            report.events += entry.version
            if standing != standings.COUNTED:
                write_void(_void_line(entry, standing))
                report.voids += 1
        games.clear()
        progress(done, total)

    async for entry in _by_time(store, snapshots):
        done += 1
        is_wanted = selection.concerns(entry) and selection.is_in_time(entry)
        if not (is_wanted and isinstance(entry.event, GameFinished)):
            continue
        # An export is made to be handed on, and its events do not say which games are private.
        if entry.private and not private:
            report.private_left_out += 1
        else:
            games.append(entry)
            if len(games) == _GAMES_PER_READ:
                await flush()
    await flush()
    report.imported_left_out = await imports.end(store)
    return report


def _lines(entry: LogEntry, events: list[Event]) -> bytes:
    try:
        if len(events) != entry.version:
            raise ValueError(f"it has {len(events)} of {entry.version} events")
        return _as_lines(public_events(entry.game, events))
    except (ValueError, LookupError, OverflowError) as error:
        raise Damaged(f"Game {entry.game} is damaged: {error}. Run `fivefold audit`.") from None


def _void_line(entry: LogEntry, standing: Standing) -> bytes:
    assert isinstance(entry.event, GameFinished)
    seats = zip(entry.players, marks(entry.event.seats, standing), strict=True)
    line = {
        "game": entry.game,
        "voided": standing.voids_all(len(entry.players)),
        "unrated": standing.unrated,
        "seats": [{"player": player, **seat._asdict()} for player, seat in seats],
    }
    return _as_lines([line])


async def _by_time(store: Store, snapshots: list[Snapshot]) -> AsyncIterator[LogEntry]:
    def refuse(first: int, _last: int, found: str) -> None:
        raise Damaged(f"A log has {found} at entry {first}. Run `fivefold audit`.")

    logs = [snapshot.walk_entries(store, one.partition, 0, one.end, refuse) for one in snapshots]
    heads: list[tuple[int, int, LogEntry]] = []

    async def advance(log: int) -> None:
        if numbered := await anext(logs[log], None):
            heapq.heappush(heads, (numbered[1].event.at, log, numbered[1]))

    for log in range(len(logs)):
        await advance(log)
    while heads:
        _, log, entry = heapq.heappop(heads)
        yield entry
        await advance(log)
