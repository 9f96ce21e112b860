"""What the solver's routes answer. Every `expected` is a final total under best solo play."""

from typing import Annotated, Literal

from msgspec import Struct

from fivefold.api import fields, rule_fields
from fivefold.api.fields import doc

Level = Literal["casual", "strong", "perfect"]

Expected = Annotated[float, doc("The final total that best play gives on average.")]


class Move(Struct, kw_only=True, omit_defaults=True, frozen=True, gc=False):
    """Either `hold` these positions and throw the rest, or score in `box`."""

    hold: Annotated[
        tuple[int, ...] | None, doc("The positions to keep, from 0 to 4. `[]` releases all.")
    ] = None
    box: rule_fields.Box | None = None
    expected: Expected


class Hint(Struct):
    """For the player on turn, best move first. Holds of the same faces are listed once."""

    expected: Expected
    moves: Annotated[list[Move], doc("The allowed moves, the best first.")]


class Decision(Struct, gc=False):
    """`version` is that of the `DiceRolled` or `BoxScored` that carried the decision out."""

    version: fields.Version
    dice: fields.Dice
    throws: fields.Throws
    played: Annotated[Move, doc("The move that was made.")]
    best: Annotated[Move, doc("The move with the highest expected total.")]
    cost: Annotated[float, doc("The expected points that the played move lost against the best.")]


class CurvePoint(Struct, gc=False):
    version: fields.Version
    expected: Expected


class SeatAnalysis(Struct):
    """par + luck - mistakes is the curve's last point, which for a full card is `total`."""

    player: fields.PlayerId
    par: Annotated[float, doc("The mean total of best play under these rules.")]
    luck: Annotated[float, doc("The points that the dice gave or took, against the average.")]
    mistakes: Annotated[float, doc("The expected points that all decisions lost.")]
    total: fields.Total
    decisions: Annotated[list[Decision], doc("Each choice of a hold or a box.")]
    curve: Annotated[list[CurvePoint], doc("The expected final total, through the game.")]


class Analysis(Struct):
    game: fields.GameId
    seats: Annotated[list[SeatAnalysis], fields.SEATS]


class Bot(Struct, frozen=True):
    id: fields.Id
    name: fields.Name
    level: Annotated[Level, doc("How well it plays.")]


class Bots(Struct):
    items: Annotated[list[Bot], fields.ITEMS]


BOTS = (
    Bot("bot-casual", "Casual Bot", "casual"),
    Bot("bot-strong", "Strong Bot", "strong"),
    Bot("bot-perfect", "Perfect Bot", "perfect"),
)
