"""Every `GameFinished`, straight from the partition logs. A cursor is a position in each log."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from fivefold.api import bodies
from fivefold.api import events as api
from fivefold.api.problems import invalid
from fivefold.features.games import history
from fivefold.features.games.events import GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import public_event, public_events
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Standing
from fivefold.features.moderation.counted import marks
from fivefold.features.rule_sets import catalogue
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold_gateway.pacing import paced
from fivefold_gateway.reads.logs import LATEST, Positions, by_time, pack_cursor, unpack_cursor

_DISORDER_MS = 60_000
"""A log is in the order of time only as far as the clock has not been set back."""
_GAMES_PER_READ = 8
_MOST_PAGES = 20


class Wanted(NamedTuple):
    """A filter of results, and whether to include their events."""

    rules: frozenset[str] = frozenset()
    since: int = 0
    with_events: bool = False

    def takes(self, entry: LogEntry) -> bool:
        is_result = isinstance(entry.event, GameFinished) and entry.event.at >= self.since
        return is_result and not entry.private and (not self.rules or entry.rules in self.rules)


async def wanted_by(store: Store, include: str, rules: str, since: str) -> Wanted:
    """Parses a client's parameters into a filter."""
    if bodies.as_id(include) not in ("", "events"):
        raise invalid("include", "can only be events")
    typed = dict.fromkeys(bodies.as_id(one) for one in rules.split(",") if one.strip())
    named = frozenset([(await catalogue.in_field(store, one)).id for one in typed])
    return Wanted(named, bodies.time_in("since", since.strip()) or 0, bool(include.strip()))


class _Cursor(Struct, array_like=True):
    """The cursor of a restored store. Other stores' cursors hold only the positions."""

    positions: Positions
    epoch: int
    source: int


def cursor_of(store: Store, positions: Positions) -> str:
    now = store.epochs[-1] if store.epochs else None
    return pack_cursor(_Cursor(positions, now.began, now.source) if now else positions)


async def positions_of(store: Store, cursor: str, since: int = 0) -> Positions:
    """Returns where to resume each log. A cursor older than a restore resumes at the backup."""
    if not cursor and not since:
        return (0,) * store.partitions
    ends = await history.log_ends(store)
    if not cursor:
        return tuple([await _last_before(store, *log, since) for log in enumerate(ends)])
    if cursor == LATEST:
        return ends
    given = _decode(cursor)
    if len(given.positions) != store.partitions or min(given.positions) < 0:
        raise invalid("cursor", "is not one that this feed gave")
    positions = _shared_part(store, given)
    if positions is None or any(
        position > end for position, end in zip(positions, ends, strict=True)
    ):
        raise invalid(
            "cursor",
            "is from a history that this store has lost. Resume with no cursor, and skip the games"
            " that you have already",
        )
    return positions


async def _last_before(store: Store, partition: int, end: int, since: int) -> int:
    low, high = 0, end
    while low < high:
        middle = (low + high) // 2
        page = await history.read_log(store, partition, middle, 1)
        is_earlier = page and page[0][1].event.at < since - _DISORDER_MS
        low, high = (middle + 1, high) if is_earlier else (low, middle)
    return low


def _decode(cursor: str) -> _Cursor:
    return unpack_cursor(cursor, _Cursor) or _Cursor(unpack_cursor(cursor, Positions) or (), 0, 0)


def _shared_part(store: Store, given: _Cursor) -> Positions | None:
    names = [0, *(epoch.began for epoch in store.epochs)]
    sources = [epoch.source for epoch in store.epochs]
    if given.epoch in names:
        since = store.epochs[names.index(given.epoch) :]
    elif given.source in sources:
        # The cursor's store was restored from the same backup as this one.
        since = store.epochs[sources.index(given.source) :]
    else:
        return None
    return tuple(map(min, zip(given.positions, *(epoch.ends for epoch in since), strict=True)))


async def read_results(
    store: Store, start: Positions, limit: int, wanted: Wanted
) -> tuple[list[tuple[api.FinishedGame, Positions]], Positions]:
    """Returns results by time, each with the positions after it, and where to resume."""
    positions, size = list(start), max(16, 3 * limit // store.partitions)
    found: list[tuple[LogEntry, Positions]] = []
    pages_read = 0
    while len(found) < limit:
        pages = await all_of(
            paced("logs", history.read_log(store, log, position, size))
            for log, position in enumerate(positions)
        )
        timed = [[(entry.event.at, number, entry) for number, entry in page] for page in pages]
        merged, is_all = by_time(timed, size)
        for log, number, entry in merged:
            positions[log] = number
            if wanted.takes(entry):
                found.append((entry, tuple(positions)))
            if len(found) == limit:
                break
        if is_all:
            break
        # A filter may pass over most of a long history, and a short page is as good as a full one.
        size, pages_read = min(2 * size, 250), pages_read + 1
        if found and pages_read > _MOST_PAGES and (wanted.rules or wanted.since):
            break
    corrected = await standings.read(store, [entry.game for entry, _ in found])
    results = [
        (_result(entry, standing), after)
        for (entry, after), standing in zip(found, corrected, strict=True)
    ]
    return await _with_events(store, results) if wanted.with_events else results, tuple(positions)


def _result(entry: LogEntry, standing: Standing) -> api.FinishedGame:
    event = public_event(entry.game, entry, entry.version, entry.event)
    assert isinstance(entry.event, GameFinished)
    assert isinstance(event, api.GameFinished)
    marked = zip(event.seats, marks(entry.event.seats, standing), strict=True)
    fields = asdict(event)
    fields["seats"] = tuple(
        api.ResultSeat(**asdict(seat), **mark._asdict()) for seat, mark in marked
    )
    return api.FinishedGame(
        **fields,
        voided=standing.voids_all(len(event.seats)),
        unrated=standing.unrated,
    )


async def _with_events(
    store: Store, found: list[tuple[api.FinishedGame, Positions]]
) -> list[tuple[api.FinishedGame, Positions]]:
    whole = []
    for first in range(0, len(found), _GAMES_PER_READ):
        some = found[first : first + _GAMES_PER_READ]
        entries = await history.read_entries(store, [result.game for result, _ in some])
        for result, positions in some:
            events: tuple[api.Event, ...] = ()
            # `fivefold audit` reports a damaged game, which must not hold up all later ones.
            with suppress(Damaged):
                stored = history.decode_events(result.game, entries[result.game])
                events = tuple(public_events(result.game, stored))
            whole.append((replace(result, events=events), positions))
            await asyncio.sleep(0)  # Ends the step, so that commands get in between.
    return whole
