"""Reads the live projections: boards, statistics, and each player's lists."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from fivefold.api.views import Stats
from fivefold.eventstore.projections import FIRST_GENERATION, BoardRow, InboxRow
from fivefold.rules import RULES
from fivefold.store import keys
from fivefold.store.link import Request, Script
from fivefold.store.opening import Store

GameFilter = Literal["active", "ended", "all"]

_BOARD = Script(__file__, "board")
_RESULTS = ("win", "tie", "loss")


class BoardPage(NamedTuple):
    total: int
    skipped: int
    rows: list[BoardRow]


class Standings:
    """Each read ends by checking that its generation is still live, and is repeated if not."""

    def __init__(self, store: Store) -> None:
        self._link = store.link
        self._generation = keys.Generation(FIRST_GENERATION)

    async def board(self, name: str, limit: int, after: str = "", around: str = "") -> BoardPage:
        while True:
            asked = self._generation
            names = [keys.GENERATIONS, asked.board(name), asked.best(name)]
            live, total, skipped, rows = await self._link.run(_BOARD, names, [limit, after, around])
            if self._is_live(asked, live):
                return BoardPage(total, skipped, [BoardRow.read(row) for row in rows])

    async def boards(self) -> list[str]:
        [names] = await self._read(lambda live: [("SMEMBERS", live.boards)])
        return [name.decode() for name in names]

    async def stats(self, players: Sequence[str]) -> list[dict[str, Stats]]:
        found = await self._read(lambda live: [("HGETALL", live.stats(one)) for one in players])
        counts = (dict(zip(pairs[::2], map(int, pairs[1::2]), strict=True)) for pairs in found)
        return [{rules: _stats(rules, numbers) for rules in RULES} for numbers in counts]

    async def rivals(self, player: str, after: str, limit: int) -> dict[str, list[int]]:
        """Wins, ties and losses by opponent, in the order of their ids."""
        span = (f"({after}", "+", "BYLEX", "LIMIT", 0, limit)
        [found] = await self._read(lambda live: [("ZRANGE", live.rivals(player), *span)])
        rivals = [rival.decode() for rival in found]
        records = await self._read(
            lambda live: [
                ("HMGET", live.record(player), *(f"{rival}:{result}" for result in _RESULTS))
                for rival in rivals
            ]
        )
        return {
            rival: [int(count or 0) for count in record]
            for rival, record in zip(rivals, records, strict=True)
        }

    async def games(self, player: str, which: GameFilter, before: str, limit: int) -> list[str]:
        """Rows for `projections.game_of`, newest first."""

        def requests(live: keys.Generation) -> list[Request]:
            lists = {"active": live.active(player), "ended": live.ended(player)}
            return [
                _newest(key, before, limit) for name, key in lists.items() if which in (name, "all")
            ]

        rows = {row.decode() for rows in await self._read(requests) for row in rows}
        return sorted(rows, reverse=True)[:limit]

    async def inbox(
        self, player: str, before: str, limit: int, read_up_to: str
    ) -> tuple[list[InboxRow], int]:
        """Rows, newest first, and how many in the whole inbox are unread."""
        rows, unread = await self._read(
            lambda live: [
                _newest(live.inbox(player), before, limit),
                ("ZLEXCOUNT", live.inbox(player), f"({read_up_to}", "+"),
            ]
        )
        return [InboxRow.read(row) for row in rows], unread

    async def _read(self, requests: Callable[[keys.Generation], Sequence[Request]]) -> list[Any]:
        while True:
            asked = self._generation
            pointer = ("HGET", keys.GENERATIONS, "live")
            *replies, live = await self._link.read(keys.GENERATIONS, [*requests(asked), pointer])
            if self._is_live(asked, live):
                return replies

    def _is_live(self, asked: keys.Generation, live: bytes | None) -> bool:
        name = live.decode() if live else FIRST_GENERATION
        if name != asked.name:
            self._generation = keys.Generation(name)
        return name == asked.name


def _newest(key: str, before: str, limit: int) -> Request:
    return ("ZRANGE", key, f"({before}" if before else "+", "-", "BYLEX", "REV", "LIMIT", 0, limit)


def _stats(rules: str, numbers: dict[bytes, int]) -> Stats:
    games, best, points, wins, ties, losses = (
        numbers.get(f"{rules}:{name}".encode(), 0) for name in ("games", "best", "sum", *_RESULTS)
    )
    average = round(points / games, 2) if games else None
    return Stats(games, best if games else None, average, wins, ties, losses)
