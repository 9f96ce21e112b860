"""Closes each month that has a board, once the boards have taken in all of it, and reopens one.

A month stays open while an import may add to it. One that is closed already gets an amendment.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from fivefold import times
from fivefold.api.problems import Refusal
from fivefold.engine import projections, queue
from fivefold.engine.commit import Conflict
from fivefold.engine.job import Job, Progress
from fivefold.engine.subscription import ends_of
from fivefold.features.boards.best_cards import card_logs, ranked_rows
from fivefold.features.boards.rows import BOARDS, board_names, read_top
from fivefold.features.imports import history as imports
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act, Closing, by_server
from fivefold.features.moderation.champions import ROWS_KEPT
from fivefold.features.moderation.keys import CLOSED_MONTHS
from fivefold.features.players import accounts
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store

# No command that was decided before midnight can be committed later than this.
_SETTLED_MS = 2 * queue.COMMAND_LIFE_MS


def closing_months(store: Store) -> Job:
    async def step() -> Progress:
        closed, now = await close_due(store), store.clock.now() - _SETTLED_MS
        ends = times.month_end(times.month_of(now, store.time_zone), store.time_zone)
        return Progress(closed, again_in=(ends - now) / 1000)

    return Job("months", step)


async def close_due(store: Store) -> int:
    """Closes the oldest first, and says how many. Raises `Conflict` if the boards are behind."""
    running = times.month_of(store.clock.now() - _SETTLED_MS, store.time_zone)
    if await _is_closed(store, running):
        # Otherwise games that end now would change it, and nothing would show that.
        await reopen(store, by_server("The clock is back in this month."), running)
    if store.clock.step:
        return 0
    periods = {name.partition("/")[2] for name in await board_names(store)} - {times.ALL_TIME}
    closed = await store.connection.one(CLOSED_MONTHS, "HKEYS", CLOSED_MONTHS)
    first_open = min(running, await imports.month_reached(store))
    due = sorted(one for one in periods - {name.decode() for name in closed} if one < first_open)
    for month in due:
        if not await _close(store, month):
            raise Conflict(f"the boards have not taken in all of {month}")
    return len(due)


async def reopen(store: Store, act: Act, month: str) -> None:
    """Takes back a close. The month closes again once it is over."""
    while True:
        end = await record.end(store)
        if not await _is_closed(store, month):
            raise Refusal("not_found", f"The month {month} is not closed.")
        entry = record.action(store, act, "reopen_month", month)
        if await record.append(store, entry, end, record.Field(CLOSED_MONTHS, month)):
            return


async def amend(store: Store, act: Act, month: str, results: Iterable[imports.Imported]) -> None:
    """Records the best of the results that an import is about to add, if the month is closed."""
    if not await _is_closed(store, month):
        return
    best = defaultdict[str, dict[str, str]](dict)
    for result in results:
        for row in ranked_rows(result):
            rows = best[result.rules]
            rows[row.player] = min(rows.get(row.player, "~"), str(row))
    tops = {rules: sorted(rows.values())[:ROWS_KEPT] for rules, rows in best.items()}
    await record.append(store, record.action(store, act, "amend_month", month, imported=tops))


async def _is_closed(store: Store, month: str) -> bool:
    return bool(await store.connection.one(CLOSED_MONTHS, "HEXISTS", CLOSED_MONTHS, month))


async def _close(store: Store, month: str) -> bool:
    logs = await ends_of(store, [*card_logs(store), accounts.LOG, record.LOG])
    ends = {log.name: end for log, end in logs.items()}
    if await _is_closed(store, month):
        return True
    # An import that begins after this grows the record, and so has the close refused.
    if await imports.month_reached(store) <= month:
        return False
    ends[imports.LOG.name] = await imports.end(store)
    for _ in range(20):
        _, checkpoints = await projections.locate(store, BOARDS, list(ends))
        if all(checkpoints[name] >= end for name, end in ends.items()):
            break
        await asyncio.sleep(0.05)
    else:
        return False
    partitions = [ends[str(number)] for number in range(store.partitions)]
    closing = Closing(partitions, tops={}, left_out={}, imported=ends[imports.LOG.name])
    for rules in await catalogue.read_all(store):
        top, left_out = await read_top(store, f"{rules}/{month}", ROWS_KEPT)
        if top or left_out:
            closing.tops[rules], closing.left_out[rules] = top, left_out
    entry = record.action(store, by_server(""), "close_month", month, closing=closing)
    # It is refused if an action has come since, which the boards may not show yet.
    field = record.Field(CLOSED_MONTHS, month, b"1")
    return await record.append(store, entry, ends[record.LOG.name], field)
