"""Closed months: the fold of the record's closings, and of what has amended them since."""

import asyncio
from typing import Any, NamedTuple, cast, get_args

from msgspec.structs import replace

from fivefold import ids, times
from fivefold.api import views
from fivefold.api.changes import Champion, Month
from fivefold.api.operators import Amendment, AmendmentType, ClosedMonth
from fivefold.engine import projections
from fivefold.features.boards.rows import BOARDS, BoardRow, read_leaders
from fivefold.features.imports import history as imports
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Action, Closing, Correction
from fivefold.features.moderation.counted import moved_cards
from fivefold.features.players import accounts
from fivefold.runtime.tasks import both
from fivefold.store.opening import Store

ROWS_KEPT = 100

_AMENDING = get_args(AmendmentType)
_UNNAMED = views.Player(id="", name="A player", guest=False, bot=False)


class _Month(NamedTuple):
    closed_at: int
    rows: list[BoardRow]
    rows_by_player: dict[str, BoardRow]
    """Those too that were left out, or that an unvoid or an import has brought in."""
    amendments: list[tuple[Action, BoardRow]]

    def is_high(self, row: BoardRow) -> bool:
        """Whether it would have been among the rows that the close recorded."""
        return len(self.rows) < ROWS_KEPT or str(row) <= str(self.rows[-1])

    def has_voided(self, row: BoardRow) -> bool:
        on_it = [one.type for one, amended in self.amendments if amended == row and one.correction]
        return on_it[-1:] == ["void"]


def _is_bystander(player: str, one: Correction | None) -> bool:
    return one is not None and len(one.players) > 1 and player not in one.named


class Champions:
    """Keeps the closed months, and reads only those entries of the record that it has not seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = asyncio.Lock()
        self._position = 0
        self._months: dict[str, _Month] = {}
        self._closed_at: dict[str, int] = {}
        self._reopened: dict[str, str] = {}
        self._leaders: dict[str, BoardRow] = {}
        self._leaders_as_of: object = None

    async def page(self, rules: str, before: str, limit: int) -> views.Page[ClosedMonth]:
        await self._catch_up()
        named = (board.split("/") for board in self._months)
        periods = [period for own, period in named if own == rules and period < (before or "~")]
        periods.sort(reverse=True)
        items = [await self._view(rules, period) for period in periods[:limit]]
        return views.Page(items, periods[limit - 1] if len(periods) > limit else None)

    async def titles_of(self, player: str) -> list[views.Title]:
        await self._catch_up()
        led = (board.split("/") for board, row in self._leaders.items() if row.player == player)
        return sorted((views.Title(*one) for one in led), key=lambda one: one.period, reverse=True)

    async def months(self) -> list[Month]:
        """Every month that is closed or reopened, the oldest first."""
        await self._catch_up()
        found = {period: Month(period, period, False, None, []) for period in self._reopened}
        for board, month in sorted(self._months.items()):
            rules, period = board.split("/")
            one = found.setdefault(period, Month(period, period, True, None, []))
            one.closed, one.closed_at = True, times.to_text(month.closed_at)
            if row := self._leaders.get(board):
                one.champions.append(Champion(rules, row.player, row.score, row.game))
        return [found[period] for period in sorted(found)]

    async def _catch_up(self) -> None:
        store, logs = self._store, [accounts.LOG.name, record.LOG.name, imports.LOG.name]
        end, (live, checkpoints) = await both(
            record.end(store), projections.locate(store, BOARDS, logs)
        )
        async with self._lock:
            if end < self._position and await record.end(store) < self._position:
                # A failover has lost the record's end.
                self._position, self._months, self._reopened = 0, {}, {}
            async for number, action in record.walk(store, self._position, end):
                self._take(action)
                self._position = number
            # A closed month's board changes only through these logs.
            if self._leaders_as_of != (as_of := (live.name, checkpoints, len(self._months))):
                self._leaders = await read_leaders(store, list(self._months))
                self._leaders_as_of = as_of

    def _take(self, action: Action) -> None:
        if action.closing:
            self._close(action, action.closing)
        elif action.imported:
            self._import(action, action.imported)
        elif action.type == "reopen_month":
            self._closed_at.pop(action.target, None)
            self._reopened[action.target] = times.to_text(action.at)
            for board in [one for one in self._months if one.endswith(f"/{action.target}")]:
                del self._months[board]
        elif action.type in _AMENDING and action.correction:
            self._correct(action, action.correction)
        elif action.type in _AMENDING:
            for month in self._months.values():
                if row := month.rows_by_player.get(action.target):
                    month.amendments.append((action, row))

    def _close(self, action: Action, closing: Closing) -> None:
        self._closed_at[action.target] = action.at
        for rules, top in closing.tops.items():
            rows = [BoardRow.read(row.encode()) for row in top]
            left_out = (BoardRow.read(row.encode()) for row in closing.left_out.get(rules, ()))
            by_player = {row.player: row for row in (*rows, *left_out)}
            self._months[f"{rules}/{action.target}"] = _Month(action.at, rows, by_player, [])

    def _import(self, action: Action, tops: dict[str, list[str]]) -> None:
        if (closed_at := self._closed_at.get(action.target)) is None:
            return
        for rules, top in tops.items():
            # The month may have closed with no board for these rules.
            empty = _Month(closed_at, [], {}, [])
            month = self._months.setdefault(f"{rules}/{action.target}", empty)
            for row in (BoardRow.read(text.encode()) for text in top):
                own = month.rows_by_player.get(row.player)
                is_better = not own or str(row) < str(own) or (row != own and month.has_voided(own))
                if is_better and month.is_high(row):
                    month.rows_by_player[row.player] = row
                    month.amendments.append((action, row))

    def _correct(self, action: Action, game: Correction) -> None:
        period = times.month_of(game.finished_at, self._store.time_zone)
        if not (month := self._months.get(f"{game.rules}/{period}")):
            return
        for player, total, counts in moved_cards(game):
            row = BoardRow(total, game.finished_at, game.game, player)
            if month.is_high(row) and not ids.is_bot(player):
                own = month.rows_by_player.setdefault(player, row)
                # A player's lesser cards matter only once their row has been voided.
                if str(row) <= str(own) or month.has_voided(own):
                    kind: AmendmentType = "unvoid" if counts else "void"
                    month.amendments.append((replace(action, type=kind), row))

    async def _view(self, rules: str, period: str) -> ClosedMonth:
        month, leader = self._months[f"{rules}/{period}"], self._leaders.get(f"{rules}/{period}")
        named = [*month.rows_by_player, *([leader.player] if leader else [])]
        amended = list(month.amendments)
        players = await accounts.players(self._store, named)

        def shown(rank: int, row: BoardRow) -> views.Row:
            return row.view(rank, players[row.player])

        amendments: list[Amendment] = []
        for one, row in amended:
            is_bystander = _is_bystander(row.player, one.correction)
            amendment = Amendment(
                at=times.to_text(one.at),
                type="unvoid" if one.imported else cast(Any, one.type),
                player=_UNNAMED if is_bystander else players[row.player],
                game=row.game,
                bystander=is_bystander,
                imported=bool(one.imported),
            )
            # A game's bystanders all look the same.
            if amendment not in amendments[-1:]:
                amendments.append(amendment)
        rows = [shown(*ranked) for ranked in enumerate(month.rows, 1)]
        champion = shown(1, leader) if leader else None
        closed_at, reopened_at = times.to_text(month.closed_at), self._reopened.get(period)
        return ClosedMonth(period, closed_at, champion, rows, amendments, reopened_at)
