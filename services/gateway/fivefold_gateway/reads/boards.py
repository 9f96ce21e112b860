"""Boards, with their players' names joined in."""

import re

from fivefold import times
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.boards.rows import TOP, BoardRow, Place, read_page
from fivefold.players import accounts
from fivefold.rules import RULES
from fivefold.store.opening import Store

_BEFORE = "before:"
_MONTH = re.compile(r"(19|[2-8][0-9])[0-9]{2}-(0[1-9]|1[0-2])")


def rules_in_path(text: str) -> str:
    rules = bodies.as_id(text)
    if rules not in RULES:
        raise Refusal("not_found", f"There is no such rule set. Use one of: {', '.join(RULES)}.")
    return rules


def period_named(text: str) -> str:
    period = bodies.as_id(text).replace("_", "-")
    if period not in (times.CURRENT, times.ALL_TIME) and not _MONTH.fullmatch(period):
        raise invalid("period", "must be a month such as 2026-12, current or all-time")
    return period


def resolve(store: Store, period: str) -> str:
    return times.month_of(store.clock.now(), store.time_zone) if period == times.CURRENT else period


def place_of(cursor: str, around: str, from_rank: int) -> Place:
    if not cursor:
        return ("around", around.strip().lower()) if around.strip() else ("rank", from_rank)
    try:
        row = str(BoardRow.read(cursor.removeprefix(_BEFORE).encode()))
    except ValueError:
        raise invalid("cursor", "is not one that a board gave") from None
    return ("before", row) if cursor.startswith(_BEFORE) else ("after", row)


async def read_board(
    store: Store, rules: str, period: str, limit: int, place: Place = TOP
) -> views.Board:
    period = resolve(store, period)
    total, skipped, rows = await read_page(store, f"{rules}/{period}", limit, place)
    players = await accounts.players(store, (row.player for row in rows))
    items = [
        views.Row(rank, players[row.player], row.score, row.game, times.to_text(row.at))
        for rank, row in enumerate(rows, skipped + 1)
    ]
    monthly = period != times.ALL_TIME
    ends_at = times.to_text(times.month_end(period, store.time_zone)) if monthly else None
    following = str(rows[-1]) if skipped + len(rows) < total else None
    previous = f"{_BEFORE}{rows[0]}" if skipped and rows else None
    return views.Board(rules, period, store.time_zone, ends_at, total, items, following, previous)
