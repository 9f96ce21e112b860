"""Boards, with their players' names joined in."""

import re
from typing import Any

from fivefold import times
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.boards.rows import TOP, AnyRow, BoardPage, Place, ScoreRow, read_page, read_rows
from fivefold.players import accounts
from fivefold.ratings import history as ratings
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


def place_of(kind: type[AnyRow], cursor: str, around: str, from_rank: int) -> Place:
    if not cursor:
        return ("around", around.strip().lower()) if around.strip() else ("rank", from_rank)
    try:
        row = str(kind.read(cursor.removeprefix(_BEFORE).encode()))
    except ValueError:
        raise invalid("cursor", "is not one that a board gave") from None
    return ("before", row) if cursor.startswith(_BEFORE) else ("after", row)


async def read_board(
    store: Store, rules: str, period: str, limit: int, place: Place = TOP
) -> views.Board:
    period = resolve(store, period)
    total, skipped, rows = page = await read_page(store, f"{rules}/{period}", limit, place)
    players = await accounts.players(store, (row.player for row in rows))
    items = [
        views.Row(rank, players[row.player], row.score, row.game, times.to_text(row.at))
        for rank, row in enumerate(rows, skipped + 1)
    ]
    monthly = period != times.ALL_TIME
    ends_at = times.to_text(times.month_end(period, store.time_zone)) if monthly else None
    return views.Board(rules, period, store.time_zone, ends_at, total, items, *_cursors(page))


async def read_ratings(
    store: Store, rules: str, limit: int, place: Place = TOP
) -> views.RatingBoard:
    page = await read_rows(store, ratings.RATINGS, ScoreRow, ratings.board_of(rules), limit, place)
    players = await accounts.players(store, (row.player for row in page.rows))
    found, now = await ratings.read_ratings(store, list(players), rules), store.clock.now()
    items = []
    for rank, (row, rating) in enumerate(zip(page.rows, found, strict=True), page.skipped + 1):
        numbers = (round(row.score, 2), ratings.view(rating, now).deviation, rating.games)
        items.append(views.RatingRow(rank, players[row.player], *numbers))
    return views.RatingBoard(rules, page.total, items, *_cursors(page))


def board_named(text: str) -> str:
    """Any board that can be watched, as `KIND/PART`."""
    kind, _, part = text.partition("/")
    if bodies.as_id(kind) == ratings.RATINGS.name:
        return ratings.board_of(rules_in_path(part))
    return f"{rules_in_path(kind)}/{period_named(part)}"


async def read_top(store: Store, name: str, limit: int) -> views.Board | views.RatingBoard:
    kind, part = name.split("/")
    if kind == ratings.RATINGS.name:
        return await read_ratings(store, part, limit)
    return await read_board(store, kind, part, limit)


def _cursors(page: BoardPage[Any]) -> tuple[str | None, str | None]:
    """Of the rows below, and of those above."""
    total, skipped, rows = page
    following = str(rows[-1]) if skipped + len(rows) < total else None
    return following, f"{_BEFORE}{rows[0]}" if skipped and rows else None
