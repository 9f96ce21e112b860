"""Events as the API gives them.

Digests are taken over this form, so no field of an existing event may ever be added, removed
or written differently. New facts need a new event type.
"""

from typing import Annotated, Literal

from msgspec import Struct

from fivefold.api import fields, rule_fields
from fivefold.api.fields import doc

Result = Literal["win", "tie", "loss"]
Origin = Literal["solo", "challenge", "invitation", "pool", "tournament"]


class _Event(Struct, tag_field="type", tag=True, frozen=True, gc=False):
    game: fields.GameId
    version: fields.Version
    at: fields.At


class _Opening(_Event, frozen=True):
    rules: rule_fields.RulesId
    players: fields.PlayerIds
    practice: fields.Practice
    turn_seconds: fields.TurnSeconds | None
    commitment: fields.Commitment


class GameStarted(_Opening, frozen=True):
    """Play begins: a solo game's first event, or what follows an acceptance or a pairing."""


class ChallengeSent(_Opening, frozen=True):
    """The first of `players` has invited the others."""


class PlayersPaired(_Opening, frozen=True):
    """A pool or a tournament has made the game. `GameStarted` follows at once."""

    origin: Annotated[Origin, doc("`pool` or `tournament`.")]
    tournament: Annotated[str | None, doc("The tournament's id; null for a pool.")]


class ChallengeAccepted(_Event, frozen=True):
    player: fields.PlayerId


class ChallengeDeclined(_Event, frozen=True):
    player: fields.PlayerId


class ChallengeExpired(_Event, frozen=True):
    """The game is `declined`, by nobody: its time has run out, or a player has been removed."""


class DiceRolled(_Event, frozen=True):
    """`dice` are all five after the throw; `throw` counts through the whole game."""

    player: fields.PlayerId
    throw: Annotated[int, doc("Its number in the whole game, from 1.")]
    entropy: fields.Entropy
    dice: fields.Dice


class DiceHeld(_Event, frozen=True):
    player: fields.PlayerId
    positions: Annotated[
        tuple[int, ...], doc("All the dice that are held, by position from 0 to 4.")
    ]


class BoxScored(_Event, frozen=True):
    """The bonuses are those that this move earned."""

    player: fields.PlayerId
    box: rule_fields.Box
    points: Annotated[int, doc("What the box gave, without bonuses.")]
    upper_bonus: fields.UpperBonus
    extra_bonus: fields.ExtraBonus


class PlayerForfeited(_Event, frozen=True):
    """`claimed_by` is null when the player gave up."""

    player: fields.PlayerId
    claimed_by: Annotated[str | None, doc("Who claimed the late turn; null if the player gave up.")]


class TurnTimedOut(_Event, frozen=True):
    """The server's clock has put `player` out of the game."""

    player: fields.PlayerId


class PlayerRemoved(_Event, frozen=True):
    """A ban or an erasure has put `player` out of the game."""

    player: fields.PlayerId


class DiceReseeded(_Event, frozen=True):
    """Reveals the seed used so far, and commits to the next."""

    seed: fields.Seed
    commitment: fields.Commitment


class FinalSeat(Struct, frozen=True, gc=False):
    player: fields.PlayerId
    total: fields.Total
    full_card: Annotated[bool, doc("Whether every box was filled. Only such cards reach a board.")]
    result: Annotated[Result | None, doc("Null until the game ends, and in a solo game.")]


class GameFinished(_Event, frozen=True):
    rules: rule_fields.RulesId
    practice: fields.Practice
    seed: fields.Seed
    digest: Annotated[str, doc("The SHA-256 of all earlier events in canonical JSON, in hex.")]
    seats: Annotated[tuple[FinalSeat, ...], fields.SEATS]


Event = (
    GameStarted
    | ChallengeSent
    | ChallengeAccepted
    | ChallengeDeclined
    | DiceRolled
    | DiceHeld
    | BoxScored
    | PlayerForfeited
    | DiceReseeded
    | GameFinished
    | PlayersPaired
    | ChallengeExpired
    | TurnTimedOut
    | PlayerRemoved
)
Opening = GameStarted | ChallengeSent | PlayersPaired
Departure = PlayerForfeited | TurnTimedOut | PlayerRemoved
Ending = GameFinished | ChallengeDeclined | ChallengeExpired


class ResultSeat(FinalSeat, frozen=True, omit_defaults=True):
    """A seat as it was played. The other fields are there only if an operator has stepped in."""

    disqualified: fields.IsDisqualified = False
    counts: Annotated[bool, doc("False if it is disqualified, or its game is voided.")] = True
    result_counts: Annotated[
        bool, doc("False then too, in an unrated game, and for a loss to a disqualified seat.")
    ] = True


class FinishedGame(GameFinished, tag="GameFinished", frozen=True, omit_defaults=True):
    """A result, marked with its voids as they are when it is read."""

    seats: Annotated[tuple[ResultSeat, ...], fields.SEATS]
    events: Annotated[
        tuple[Event, ...], doc("All of the game's events, if they were asked for.")
    ] = ()
    voided: fields.IsVoided = False
    unrated: fields.IsUnrated = False
