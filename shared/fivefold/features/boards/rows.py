"""The stored rows of boards. A board's name is `RULES/PERIOD`."""

import math
import struct
from typing import Generic, Literal, NamedTuple, Self, TypeVar

from fivefold.engine import projections
from fivefold.engine.projections import Kind, Projection
from fivefold.store.connection import Script
from fivefold.store.opening import Store

BOARD_FAMILIES: dict[str, Kind] = {
    "board": "zset",
    "best": "hash",
    "boards": "set",
    "hidden": "set",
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
        args = (limit, *position, projection.own("live"))
        live, total, ranks, rows = await store.connection.run(_PAGE, names, args)
        if projections.is_live(store, asked, live):
            return BoardPage(total, ranks, [kind.read(row) for row in rows])


async def board_names(store: Store) -> list[str]:
    [names] = await projections.read(store, BOARDS, lambda live: [("SMEMBERS", live.key("boards"))])
    return [name.decode() for name in names]
