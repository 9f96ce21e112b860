"""Replays a report, and holds closed ones against the operators' record."""

from collections.abc import AsyncIterator

from fivefold.api.problems import Refusal
from fivefold.engine import streams
from fivefold.features.findings import Faults
from fivefold.features.games.check import Finding
from fivefold.features.moderation import record
from fivefold.features.reports import history
from fivefold.features.reports.commands import Close, Command, Make
from fivefold.features.reports.decide import decide
from fivefold.features.reports.events import Event, ReportMade
from fivefold.features.reports.state import Report, id_for
from fivefold.store.opening import Store


async def check(
    _store: Store, name: str, logged: list[Event], _number: int
) -> AsyncIterator[tuple[str, str]]:
    for version, event in enumerate(logged):
        if not _follows(Report(name, logged[:version]), event):
            yield "an event that the rules allow", str(event)


async def check_closings(store: Store) -> Faults:
    # The log is read first, since a closing is recorded before it is logged.
    entries = history.walk(store, 0, await streams.end(store, history.PARTITION.log))
    closed = {entry.report async for _, entry in entries if entry.closed}
    if closed:
        actions = record.walk(store, 0, await record.end(store))
        closed -= {one.target async for _, one in actions if one.type == "close_report"}
    faults = Faults()
    for name in sorted(closed):
        faults.add([Finding(None, None, "report", f"for {name} its closing in the record", "none")])
    return faults


def _follows(report: Report, event: Event) -> bool:
    command: Command = Close()
    player = ""
    if isinstance(event, ReportMade):
        command, player = Make(event.subject, event.earlier), event.reporter
        if report.id != id_for(player, event.subject, event.earlier):
            return False
    try:
        return decide(report, command, player, event.at, event.idempotency_hash) == [event]
    except Refusal:
        return False
