"""Boards, with their players' names joined in."""

import asyncio
import re
from collections.abc import Collection, Mapping
from typing import Any

from fivefold import times
from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.features.boards import named
from fivefold.features.boards.named import Listing
from fivefold.features.boards.past import PastBoards
from fivefold.features.boards.rows import (
    TOP,
    AnyRow,
    BoardPage,
    BoardRow,
    Position,
    ScoreRow,
    TallyRow,
    read_page,
    read_rows,
)
from fivefold.features.players import accounts
from fivefold.features.ratings import history as ratings
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store

USUAL_LIMIT = 20

_MOST_PLAYERS = 100
_BEFORE = "before:"
_MONTH = re.compile(r"(19|[2-8][0-9])[0-9]{2}-(0[1-9]|1[0-2])")
_DAY_OR_WEEK = re.compile(r"(19|[2-8][0-9])[0-9]{2}-(W[0-9]{2}|[0-9]{2}-[0-9]{2})")


async def rules_in_path(store: Store, text: str) -> str:
    return (await catalogue.in_path(store, text)).id


def period_named(text: str) -> str:
    period = bodies.as_id(text).replace("_", "-")
    if period not in (times.CURRENT, times.ALL_TIME) and not _MONTH.fullmatch(period):
        raise invalid("period", "must be a month such as 2026-12, current or all-time")
    return period


def resolve(store: Store, period: str) -> str:
    kind = times.RUNNING.get(period)
    return times.period_of(kind, store.clock.now(), store.time_zone) if kind else period


def position_of(
    kind: type[AnyRow], cursor: str, around: str, from_rank: int, players: list[str] | None
) -> Position:
    if players is not None:
        if cursor or around.strip() or from_rank != 1:
            raise invalid("players", "cannot be given with `cursor`, `around` or `from_rank`")
        chosen = {one.strip().lower() for one in ",".join(players).split(",")} - {""}
        if len(chosen) > _MOST_PLAYERS:
            raise invalid("players", f"can name at most {_MOST_PLAYERS}")
        return ("players", ",".join(chosen))
    if not cursor:
        return ("around", around.strip().lower()) if around.strip() else ("rank", from_rank)
    try:
        row = str(kind.read(cursor.removeprefix(_BEFORE).encode()))
    except ValueError:
        raise invalid("cursor", "is not one that a board gave") from None
    return ("before", row) if cursor.startswith(_BEFORE) else ("after", row)


async def read_board(
    store: Store, rules: str, period: str, limit: int, position: Position = TOP
) -> views.Board:
    period = resolve(store, period)
    page = await read_page(store, f"{rules}/{period}", limit, position)
    return await _board(store, rules, period, page, position)


async def read_past(
    store: Store, past: PastBoards, rules: str, period: str, at: int, limit: int, position: Position
) -> views.Board:
    """`current` is the month that was running then."""
    if period == times.CURRENT:
        period = times.month_of(max(0, min(at, store.clock.now())), store.time_zone)
    page = await past.page(rules, period, at, limit, position)
    board = await _board(store, rules, period, page, position)
    board.at = times.to_text(at)
    return board


async def _board(
    store: Store,
    rules: str,
    period: str,
    page: BoardPage[BoardRow],
    position: Position,
    known: Mapping[str, views.Player] = {},
) -> views.Board:
    total, ranks, rows = page
    others = (row.player for row in rows if row.player not in known)
    players = {**known, **await accounts.players(store, others)}
    items = [row.view(rank, players[row.player]) for rank, row in zip(ranks, rows, strict=True)]
    ends_at = _ends_at(store, period)
    return views.Board(
        rules, period, store.time_zone, ends_at, total, items, *_cursors(page, position)
    )


async def read_ratings(
    store: Store, rules: str, limit: int, position: Position = TOP
) -> views.RatingBoard:
    page = await read_rows(
        store, ratings.RATINGS, ScoreRow, ratings.board_of(rules), limit, position
    )
    players = await accounts.players(store, (row.player for row in page.rows))
    found, now = await ratings.read_ratings(store, list(players), rules), store.clock.now()
    items = []
    for rank, row, rating in zip(page.ranks, page.rows, found, strict=True):
        numbers = (round(row.score, 2), ratings.deviation_of(rating, now), rating.games)
        items.append(views.RatingRow(rank, players[row.player], *numbers))
    return views.RatingBoard(rules, page.total, items, *_cursors(page, position))


async def listing_named(store: Store, text: str) -> Listing:
    listed = await named.read_all(store)
    for name, listing in listed.items():
        if bodies.as_id(name) == bodies.as_id(text):
            return listing
    raise Refusal("not_found", f"There is no such board. Use one of: {', '.join(listed)}.")


def period_on(listing: Listing, text: str) -> str:
    period = bodies.as_id(text).replace("_", "-").replace("-w", "-W").replace("-Week", "-week")
    try:
        if period not in (*times.RUNNING, times.ALL_TIME):
            if not (_MONTH.fullmatch(period) or _DAY_OR_WEEK.fullmatch(period)):
                raise ValueError
            times.period_end(period, "UTC")
    except ValueError:
        examples = "2026-12-25, 2026-W52, 2026-12, all-time, today, this-week or current"
        raise invalid("period", f"must be one such as {examples}") from None
    if times.kind_of(period) not in listing.periods:
        kinds = ", ".join(listing.periods)
        raise Refusal("not_found", f"This board is kept only by these periods: {kinds}.")
    return period


async def read_named(
    store: Store, listing: Listing, period: str, limit: int, position: Position = TOP
) -> views.NamedBoard:
    period, projection = resolve(store, period), named.projection_of(listing.name)
    page = await read_rows(store, projection, TallyRow, f"{listing.name}/{period}", limit, position)
    players = await accounts.players(store, (row.player for row in page.rows))
    items = [
        views.NamedRow(rank, players[row.player], row.points, row.game, times.to_text(row.at))
        for rank, row in zip(page.ranks, page.rows, strict=True)
    ]
    head = (listing.name, listing.titles, period, store.time_zone, _ends_at(store, period))
    info = listing.view()
    return views.NamedBoard(
        *head, info.building, info.stopped, page.total, items, *_cursors(page, position)
    )


async def board_named(store: Store, text: str) -> str:
    """Returns the `KIND/PART` name of the board that a client asks to watch."""
    kind, _, part = text.partition("/")
    if bodies.as_id(kind) == ratings.RATINGS.name:
        return ratings.board_of(await rules_in_path(store, part))
    if rules := await catalogue.find(store, kind):
        return f"{rules.id}/{period_named(part)}"
    listing = await listing_named(store, kind)
    return f"{listing.name}/{period_on(listing, part)}"


async def read_top(
    store: Store, name: str, limit: int, expected: Collection[str]
) -> views.Board | views.RatingBoard | views.NamedBoard:
    """`expected` are the players who are likely to be on it."""
    kind, part = name.split("/")
    if kind == ratings.RATINGS.name:
        return await read_ratings(store, part, limit)
    if await catalogue.find(store, kind):
        return await _read_expecting(store, kind, resolve(store, part), limit, expected)
    # One whose plugin has gone stays empty.
    listing = await named.read(store, kind) or Listing(kind, {}, "sum", [], "")
    return await read_named(store, listing, part, limit)


async def _read_expecting(
    store: Store, rules: str, period: str, limit: int, expected: Collection[str]
) -> views.Board:
    """Reads names in the same round trip as the rows, so that only a newcomer costs a second."""
    names = asyncio.create_task(accounts.players(store, expected))
    try:
        page = await read_page(store, f"{rules}/{period}", limit)
        return await _board(store, rules, period, page, TOP, await names)
    finally:
        names.cancel()


def _ends_at(store: Store, period: str) -> str | None:
    end = times.period_end(period, store.time_zone)
    return None if end is None else times.to_text(end)


def _cursors(page: BoardPage[Any], position: Position) -> tuple[str | None, str | None]:
    """Returns the cursors of the next page and of the previous one."""
    total, ranks, rows = page
    if not rows or position[0] == "players":
        return None, None
    following = str(rows[-1]) if ranks[-1] < total else None
    return following, f"{_BEFORE}{rows[0]}" if ranks[0] > 1 else None
