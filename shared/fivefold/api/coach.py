"""What the solver's routes answer. Every `expected` is a final total under best solo play."""

from typing import Literal

from msgspec import Struct

Level = Literal["casual", "strong", "perfect"]


class Move(Struct, kw_only=True, omit_defaults=True, frozen=True, gc=False):
    """Either `hold` these positions and throw the rest, or score in `box`."""

    hold: tuple[int, ...] | None = None
    box: str | None = None
    expected: float


class Hint(Struct):
    """For the player on turn, best move first. Holds of the same faces are listed once."""

    expected: float
    moves: list[Move]


class Decision(Struct, gc=False):
    """`version` is that of the `DiceRolled` or `BoxScored` that carried the decision out."""

    version: int
    dice: tuple[int, ...]
    throws: int
    played: Move
    best: Move
    cost: float


class CurvePoint(Struct, gc=False):
    version: int
    expected: float


class SeatAnalysis(Struct):
    """par + luck - mistakes is the curve's last point, which for a full card is `total`."""

    player: str
    par: float
    luck: float
    mistakes: float
    total: int
    decisions: list[Decision]
    curve: list[CurvePoint]


class Analysis(Struct):
    game: str
    seats: list[SeatAnalysis]


class Bot(Struct, frozen=True):
    id: str
    name: str
    level: Level


class Bots(Struct):
    items: list[Bot]


BOTS = (
    Bot("bot-casual", "Casual Bot", "casual"),
    Bot("bot-strong", "Strong Bot", "strong"),
    Bot("bot-perfect", "Perfect Bot", "perfect"),
)
