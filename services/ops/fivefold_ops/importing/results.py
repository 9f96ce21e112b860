"""Imports results. A result's id follows from its content, so a repeat finds it.

Equal rows are numbered, so two in one file are two games. The rows wait in a scratch database, and
are written oldest first: each month then closes once, and few boards are being written at a time.
"""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from itertools import groupby

from fivefold import times
from fivefold.batches import batched
from fivefold.features.findings import scratch_database
from fivefold.features.imports import history, totals
from fivefold.features.imports.history import Imported
from fivefold.features.imports.identities import Identities
from fivefold.features.moderation import months, record
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RuleSet, as_id
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import cells
from fivefold_ops.importing.pace import Pace
from fivefold_ops.importing.report import OVERTAKEN, Plan, Reading, Report, check_room
from fivefold_ops.importing.roster import Roster
from fivefold_ops.importing.sheet import Columns
from fivefold_ops.io import output

COLUMNS = Columns(
    needed=["player", "rules", "score", "finished"],
    aliases={"rule_set": "rules", "finished_at": "finished"},
)

_SCHEMA = """
CREATE TABLE rows (player, rules, total, finished_at);
CREATE TABLE stored (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE new (month, id, player, rules, total, finished_at, nth, PRIMARY KEY (month, id))
  WITHOUT ROWID;
"""
_NEW = "SELECT id, player, rules, total, finished_at, nth, ? FROM new WHERE month = ? ORDER BY id"
_ROWS_PER_CHECK = 1000
# Moves wait while Redis runs a batch.
_ROWS_PER_WRITE = 400


async def import_results(store: Store, plan: Plan, players_by: str | None) -> Report:
    report, roster = Report(), Roster(store, await Identities.open(store), players_by)
    with closing(scratch_database(_SCHEMA)) as scratch:
        with output.bar("Checking"):
            await _check(store, plan, roster, scratch, report)
            end = await history.end(store)
            await _find_new(store, end, scratch, report)
        if report.new and report.may_write(plan):
            await roster.remember()
            await _write(store, plan, end, scratch, report)
    return report


async def _check(
    store: Store, plan: Plan, roster: Roster, scratch: sqlite3.Connection, report: Report
) -> None:
    listed = [one.rules for one in (await catalogue.read_all(store)).values()]
    rules_named = cache(partial(_rules_named, listed))
    plan.dates.learn_order(row.cells["finished"] for row in plan.sheet)
    for rows in batched(plan.sheet, _ROWS_PER_CHECK):
        await roster.look_up(row.cells["player"] for row in rows)
        sound = []
        for row in rows:
            reading = Reading(row)
            player = reading.needed("player", roster.player_named)
            rules = reading.needed("rules", rules_named)
            total = reading.needed("score", partial(_total, rules))
            finished_at = reading.needed("finished", plan.dates.read)
            if reading.faults or not (player and rules):
                report.refuse(row.line, *reading.faults)
            elif player in roster.erased:
                report.erased += 1
            else:
                sound.append((player, rules.id, total, finished_at))
        report.rows += len(rows)
        scratch.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", sound)
        await asyncio.sleep(0)  # Lets Ctrl-C through.


def _rules_named(listed: list[RuleSet], typed: str) -> RuleSet:
    wanted = as_id(typed)
    found = [one for one in listed if one.id == wanted] or [
        one for one in listed if wanted in map(as_id, one.description.name.values())
    ]
    if len(found) != 1:
        raise ValueError(f"must be one of {', '.join(one.id for one in listed)}")
    return found[0]


def _total(rules: RuleSet | None, typed: str) -> int:
    total = cells.whole_number(typed)
    if rules and total not in (possible := totals.possible(rules)):
        span = f"{min(possible)} to {max(possible)}"
        is_inside = min(possible) < total < max(possible)
        why = "no full card adds up to it" if is_inside else f"a full card has {span}"
        raise ValueError(f"is impossible under {rules.id}: {why}")
    return total


async def _find_new(store: Store, end: int, scratch: sqlite3.Connection, report: Report) -> None:
    async for page in history.walk(store, 0, end):
        scratch.executemany("REPLACE INTO stored VALUES (?)", ((one.id,) for _, one in page))
    insert = (
        "INSERT INTO new SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7"
        " WHERE NOT EXISTS (SELECT 1 FROM stored WHERE id = ?2)"
    )
    for some in batched(_with_ids(scratch, store.time_zone), _ROWS_PER_CHECK):
        added = scratch.executemany(insert, some).rowcount
        report.new += added
        report.existing += len(some) - added
        await asyncio.sleep(0)


def _with_ids(scratch: sqlite3.Connection, time_zone: str) -> Iterator[tuple[object, ...]]:
    rows = scratch.execute("SELECT * FROM rows ORDER BY finished_at")
    for _, some in groupby(rows, key=lambda row: row[3] // 60_000):
        seen = Counter[tuple[str, str, int]]()
        for player, rules, total, finished_at in some:
            seen[player, rules, total] += 1
            fields = (player, rules, total, finished_at, seen[player, rules, total])
            yield times.month_of(finished_at, time_zone), history.id_of(*fields), *fields


async def _write(
    store: Store, plan: Plan, end: int, scratch: sqlite3.Connection, report: Report
) -> None:
    async def append(results: list[Imported], reached: str) -> None:
        if not await history.append(store, end + report.imported, results, reached):
            raise CannotRun(OVERTAKEN)
        report.imported += len(results)

    def results_in(month: str) -> Iterator[Imported]:
        return (Imported(*row) for row in scratch.execute(_NEW, (now, month)))

    now, pace = store.clock.now(), Pace(store)
    due = [month for (month,) in scratch.execute("SELECT DISTINCT month FROM new ORDER BY month")]
    await check_room(store, report)
    # In this order: a close that began before the hold is refused once the record has grown.
    await append([], due[0])
    await record.note(store, plan.act, "import_results")
    with output.bar("Importing") as progress:
        for month in due:
            await months.amend(store, plan.act, month, results_in(month))
            for some in batched(results_in(month), _ROWS_PER_WRITE):
                await pace.wait_for_readers(end + report.imported)
                await check_room(store, report)
                await append(some, month)
                progress(report.imported, report.new)
    await append([], "")
