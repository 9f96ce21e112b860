"""How reports are stored and read. They all share one partition."""

import re
from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from fivefold.api.problems import invalid
from fivefold.engine import projections, streams
from fivefold.engine.partition import Partition
from fivefold.engine.plain import Logged, Plain
from fivefold.features.reports.commands import Command
from fivefold.features.reports.decide import decide
from fivefold.features.reports.events import Event, ReportMade
from fivefold.features.reports.state import Report, evolve, is_id
from fivefold.store.opening import Store

PARTITION = Partition("reports", "m", "report")
OPEN = PARTITION.key("open")

_ENTRIES_PER_READ = 200


class LogEntry(Struct, array_like=True, frozen=True, gc=False):
    """Every event is logged, with the first of its report. This is a storage contract."""

    report: str
    made: ReportMade
    closed: Event | None = None

    @property
    def state(self) -> Report:
        return Report(self.report, [self.made, self.closed] if self.closed else [self.made])


decode_log_entry = msgspec.msgpack.Decoder(LogEntry).decode

REPORT: Plain[Report, Command] = Plain(
    noun="report",
    partition=PARTITION,
    commands=Command,
    is_id=is_id,
    decode_event=msgspec.msgpack.Decoder(Event).decode,
    first_event=ReportMade,
    new=Report,
    evolve=evolve,
    decide=lambda _store, state, command, queued, now: decide(
        state, command, queued.player, now, queued.idempotency_hash
    ),
    log_entry=lambda state, version: LogEntry(state.id, state.made, *state.history[1:version]),
    logged=lambda one: Logged(one.report, 2 if one.closed else 1, one.closed or one.made),
    derived=lambda state: {(OPEN, f"{state.made.at:013}:{state.id}"): 0},
)


async def read_open(store: Store, cursor: str, limit: int) -> tuple[list[Report], str | None]:
    """A page, the newest first, and the cursor of the next."""
    _check_cursor(cursor, r"\d{13}:[0-9a-f]+")
    found = await store.connection.one(OPEN, *projections.newest(OPEN, cursor, limit + 1))
    rows = [row.decode() for row in found]
    ids = [row.partition(":")[2] for row in rows[:limit]]
    states = await REPORT.read_many(store, ids)
    # A damaged one must not hide the rest. `fivefold audit` reports it.
    stored = [state for one in ids if isinstance(state := states[one], Report)]
    page = [one for one in stored if one.history and not one.ended]
    return page, rows[limit - 1] if len(rows) > limit else None


async def read_closed(store: Store, cursor: str, limit: int) -> tuple[list[Report], str | None]:
    """A page, the last to be closed first, and the cursor of the next."""
    _check_cursor(cursor, r"\d{1,15}")
    end = await streams.end(store, PARTITION.log)
    last = min(int(cursor), end) if cursor else end
    found: list[tuple[int, Report]] = []
    while last and len(found) <= limit:
        after = max(0, last - _ENTRIES_PER_READ)
        entries = [one async for one in walk(store, after, last)]
        found += [(number, entry.state) for number, entry in reversed(entries) if entry.closed]
        last = after
    following = str(found[limit][0]) if len(found) > limit else None
    return [report for _, report in found[:limit]], following


async def read_about(
    store: Store, player: str, closed: bool, cursor: str, limit: int
) -> tuple[list[Report], str | None]:
    """A page of the open or the closed reports about a player, and the cursor of the next."""
    _check_cursor(cursor, r"\d{1,15}")
    end = await streams.end(store, PARTITION.log)
    latest = {
        entry.report: (number, entry.state)
        async for number, entry in walk(store, 0, end, mentioning=player)
        if entry.made.subject.player == player
    }
    last = int(cursor or end)
    found = [
        (number, one) for number, one in latest.values() if one.ended == closed and number <= last
    ]
    found.sort(key=lambda numbered: -numbered[0])
    following = str(found[limit][0]) if len(found) > limit else None
    return [report for _, report in found[:limit]], following


async def read_made_by(store: Store, reporter: str) -> list[Report]:
    entries = walk(store, 0, await streams.end(store, PARTITION.log), mentioning=reporter)
    own = {one.report: one.state async for _, one in entries if one.made.reporter == reporter}
    return list(own.values())


async def walk(
    store: Store, after: int, until: int, mentioning: str = ""
) -> AsyncIterator[tuple[int, LogEntry]]:
    """The log's readable entries, with their numbers. `fivefold audit` reports the others."""
    async for page in streams.walk(store, PARTITION.log, after, until):
        for entry_id, (_, content) in page:
            if mentioning.encode() in content:
                try:
                    entry = decode_log_entry(content)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    continue
                yield streams.number_of(entry_id), entry


def _check_cursor(cursor: str, form: str) -> None:
    if cursor and not re.fullmatch(form, cursor):
        raise invalid("cursor", "is not one that this list gave")
