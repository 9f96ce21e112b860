"""The stored rows of boards. A board's name is `RULES/PERIOD`."""

from typing import Literal, NamedTuple, Self

from fivefold.eventstore import projections
from fivefold.eventstore.projections import Projection
from fivefold.store.link import Script
from fivefold.store.opening import Store

BOARDS = Projection(
    "boards", {"board": "zset", "best": "hash", "boards": "set", "hidden": "set"}, in_format_1=True
)
BOARDS_CHANNEL = "fivefold:boards"
"""A signal on it is the name of a board that has changed, or `projections.EVERYTHING`."""

_PAGE = Script(__file__, "page")
_SCORE_CEILING = 9999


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


class BoardPage(NamedTuple):
    total: int
    skipped: int
    rows: list[BoardRow]


Place = tuple[Literal["after", "before", "around", "rank"], str | int]
"""Where a page lies: after or before a row, around a player, or from a rank on."""
TOP: Place = ("rank", 1)


async def read_page(store: Store, board: str, limit: int, place: Place = TOP) -> BoardPage:
    while True:
        asked = projections.last_live(store, BOARDS)
        names = [projections.GENERATIONS, asked.key("board", board), asked.key("best", board)]
        args = (limit, *place, BOARDS.own("live"))
        live, total, skipped, rows = await store.link.run(_PAGE, names, args)
        if projections.is_live(store, asked, live):
            return BoardPage(total, skipped, [BoardRow.read(row) for row in rows])


async def board_names(store: Store) -> list[str]:
    [names] = await projections.read(store, BOARDS, lambda live: [("SMEMBERS", live.key("boards"))])
    return [name.decode() for name in names]
