"""The stored rows of boards. A board's name is `RULES/PERIOD`."""

import math
import struct
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Generic, Literal, NamedTuple, Self, TypeVar

from fivefold import ids, times
from fivefold.api import views
from fivefold.batches import batched
from fivefold.engine import projections
from fivefold.engine.projections import Generation, Kind, Projection
from fivefold.features import packed
from fivefold.features.boards import unhidden
from fivefold.features.packed import Copy
from fivefold.features.players import accounts
from fivefold.store.connection import Request, Script
from fivefold.store.opening import Store

BOARD_FAMILIES: dict[str, Kind] = {
    "board": "zset",
    "best": "hash",
    "boards": "set",
    "hidden": "set",
    **packed.FAMILIES,
}
BOARDS = Projection("boards", BOARD_FAMILIES)

SUMMED = ("sum", "mean")
"""The ways of combining that add scores up. The others keep the best."""

_PAGE = Script(__file__, "page")
_SCORE_CEILING = 9999
TALLY_CEILING = 4 * 10**15
"""Twice this is still exact in Lua."""
_LOWEST_FIRST = -5 * 10**15
"""A `min` board stores this less each score. No sum is so low, so a row tells which it is."""


class BoardRow(NamedTuple):
    """Sorts by the higher score, then the earlier finish, then the smaller game id."""

    score: int
    at: int
    game: str
    player: str

    def __str__(self) -> str:
        return f"{_SCORE_CEILING - self.score:04}:{self.at:013}:{self.game}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        score, at, game, player = member.decode().split(":")
        return cls(_SCORE_CEILING - int(score), int(at), game, player)

    def view(self, rank: int, player: views.Player) -> views.Row:
        finished_at, imported = times.to_text(self.at), ids.is_imported(self.game)
        return views.Row(rank, player, self.score, self.game, finished_at, imported=imported)


class ScoreRow(NamedTuple):
    """A row whose score may be any number. It sorts as a `BoardRow` does."""

    score: float
    at: int
    game: str
    player: str

    def __str__(self) -> str:
        bits = int.from_bytes(struct.pack(">d", self.score + 0.0))
        return f"{_downward(bits):016x}:{self.at:013}:{self.game}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        bits, at, game, player = member.decode().split(":")
        [score] = struct.unpack(">d", _downward(int(bits, 16) % 2**64).to_bytes(8))
        return cls(score, int(at), game, player)


class TallyRow(NamedTuple):
    """A named board's. Its score is in thousandths, so that sums are the same in any order."""

    score: int
    at: int
    game: str
    player: str

    def __str__(self) -> str:
        return f"{TALLY_CEILING - self.score:016}:{self.at:013}:{self.game}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        score, at, game, player = member.decode().split(":")
        return cls(TALLY_CEILING - int(score), int(at), game, player)

    def plus(self, other: "TallyRow") -> "TallyRow":
        """Adds two rows. The sum has the later date, so of equal sums the earlier ranks higher."""
        score = max(-TALLY_CEILING, min(self.score + other.score, TALLY_CEILING))
        return TallyRow(score, *max(self[1:], other[1:]))

    def lowest_first(self) -> "TallyRow":
        """Returns the row as a `min` board stores it, where the lower score ranks higher."""
        return self._replace(score=_LOWEST_FIRST - self.score)

    @property
    def points(self) -> int | float:
        """The score as it is shown."""
        score = self.lowest_first().score if self.score < -TALLY_CEILING else self.score
        return score / 1000 if score % 1000 else score // 1000


class Tally(NamedTuple):
    """A player's scores on a board that has to count them: how many, and their sum or the best."""

    scores: int
    row: TallyRow

    def __str__(self) -> str:
        return f"{self.scores}:{self.row}"

    @classmethod
    def read(cls, text: str) -> Self:
        scores, _, row = text.partition(":")
        return cls(int(scores), TallyRow.read(row.encode()))

    def plus(self, row: TallyRow, combine: str) -> "Tally":
        is_sum = combine in SUMMED
        return Tally(self.scores + 1, self.row.plus(row) if is_sum else min(self.row, row, key=str))

    def shown(self, combine: str, at_least: int) -> TallyRow | None:
        """The player's row on the board. `project.lua` rounds a mean in the same way."""
        if self.scores < at_least:
            return None
        mean = math.floor(self.row.score / self.scores + 0.5)
        return self.row._replace(score=mean) if combine == "mean" else self.row


def _downward(bits: int) -> int:
    """Makes a float's bits fall as it rises. It is its own inverse."""
    return bits if bits >> 63 else bits ^ (2**63 - 1)


AnyRow = BoardRow | ScoreRow | TallyRow
R = TypeVar("R", BoardRow, ScoreRow, TallyRow)
T = TypeVar("T")


class BoardPage(NamedTuple, Generic[R]):
    total: int
    ranks: list[int]
    rows: list[R]


Position = tuple[Literal["after", "before", "around", "rank", "players"], str | int]
"""Where a page lies: after or before a row, around a player, from a rank on, or at the rows of
some players, whose ids are joined by commas."""
TOP: Position = ("rank", 1)


async def read_page(
    store: Store, board: str, limit: int, position: Position = TOP
) -> BoardPage[BoardRow]:
    return await read_rows(store, BOARDS, BoardRow, board, limit, position)


async def read_rows(
    store: Store, projection: Projection, kind: type[R], board: str, limit: int, position: Position
) -> BoardPage[R]:
    while True:
        asked = projections.last_live(store, projection)
        names = [projections.GENERATIONS, asked.key("board", board), asked.key("best", board)]
        names += (asked.key("packed"), asked.checkpoints)
        args = (limit, *position, projection.own("live"), board, accounts.LOG.name)
        live, *reply = await store.connection.run(_PAGE, names, args)
        if not projections.is_live(store, asked, live):
            continue
        if isinstance(reply[0], int):
            total, ranks, rows = reply
            return BoardPage(total, ranks, [kind.read(row) for row in rows])
        with suppress(packed.Replaced):
            copy, as_of = Copy.read(reply[0]), reply[1]
            shown, by_player = await unhidden.ranking(store, asked, board, copy, as_of)
            if await _is_still_live(store, asked):
                ranks = ranks_at(shown, by_player, limit, position, text=str)
                rows = [kind.read(shown[rank - 1].encode()) for rank in ranks]
                return BoardPage(len(shown), ranks, rows)


def ranks_at(
    rows: Sequence[T],
    ranks: Mapping[str, int],
    limit: int,
    position: Position,
    text: Callable[[T], str],
) -> list[int]:
    """The ranks on a page of a board that is in memory, as `page.lua` chooses them in Redis."""
    kind, value = position[0], str(position[1])
    if kind == "players":
        return sorted(ranks[player] for player in value.split(",") if player in ranks)
    if kind == "rank":
        start = int(value) - 1
    elif kind == "around":
        start = max(0, min(ranks.get(value, 1) - 1 - limit // 2, len(rows) - limit))
    elif kind == "after":
        start = bisect_left(rows, f"{value}\0", key=text)
    else:
        above = bisect_left(rows, value, key=text)
        limit = min(limit, above or limit)
        start = max(0, above - limit)
    return list(range(start + 1, min(start + limit, len(rows)) + 1))


async def read_leaders(store: Store, boards: Sequence[str]) -> dict[str, BoardRow]:
    """Returns each board's first row. A packed one seldom needs the archive for that."""
    if not boards:
        return {}
    [copies] = await projections.read(
        store, BOARDS, lambda live: [("HMGET", live.key("packed"), *boards)]
    )
    live = projections.last_live(store, BOARDS)
    tops = {board: Copy.read(copy).top for board, copy in zip(boards, copies, strict=True) if copy}
    shown = set(await unhidden.among(store, live, [row for top in tops.values() for row in top]))
    leaders = {}
    for board in boards:
        if row := next((row for row in tops.get(board, ()) if row in shown), None):
            leaders[board] = BoardRow.read(row.encode())
        elif rows := (await read_page(store, board, 1)).rows:
            leaders[board] = rows[0]
    return leaders if await _is_still_live(store, live) else await read_leaders(store, boards)


async def read_top(store: Store, board: str, count: int) -> tuple[list[str], list[str]]:
    """Returns a past board's first rows, and those of hidden players that would be among them."""
    while True:
        live, _ = await projections.locate(store, BOARDS, [accounts.LOG.name])
        with suppress(packed.Replaced):
            rows, top = (await packed.read_board(store, live, board)).rows, list[str]()
            for some in batched(rows, packed.ROWS_PER_PART):
                if len(top := top + await unhidden.among(store, live, some)) >= count:
                    rows = rows[: rows.index(top[count - 1])]
                    break
            if await _is_still_live(store, live):
                return top[:count], sorted(set(rows).difference(top))


async def board_names(store: Store) -> set[str]:
    def requests(live: Generation) -> list[Request]:
        # A board that is packed or unpacked between two of these reads is in one of the three.
        copies = ("HKEYS", live.key("packed"))
        return [copies, ("SMEMBERS", live.key("boards")), copies]

    found = await projections.read(store, BOARDS, requests)
    return {name.decode() for names in found for name in names}


async def _is_still_live(store: Store, generation: Generation) -> bool:
    """A rebuild deletes the keys that it has replaced, so what was read of them may be wrong."""
    request = projections.live_read(generation.projection)
    return projections.is_live(
        store, generation, await store.connection.one(projections.GENERATIONS, *request)
    )
