"""Events as the API gives them.

Digests are taken over this form, so no field of an existing event may ever be added, removed
or written differently. New facts need a new event type.
"""

from typing import Literal

from msgspec import Struct

Result = Literal["win", "tie", "loss"]


class _Event(Struct, tag_field="type", tag=True, frozen=True, gc=False):
    game: str
    version: int
    at: str


class _Opening(_Event, frozen=True):
    rules: str
    players: tuple[str, ...]
    practice: bool
    turn_seconds: int | None
    commitment: str


class GameStarted(_Opening, frozen=True):
    """Play begins: a solo game's first event, or what follows a challenge's last acceptance."""


class ChallengeSent(_Opening, frozen=True):
    """The first of `players` has invited the others."""


class ChallengeAccepted(_Event, frozen=True):
    player: str


class ChallengeDeclined(_Event, frozen=True):
    player: str


class DiceRolled(_Event, frozen=True):
    """`dice` are all five after the throw; `throw` counts through the whole game."""

    player: str
    throw: int
    entropy: str
    dice: tuple[int, ...]


class DiceHeld(_Event, frozen=True):
    player: str
    positions: tuple[int, ...]


class BoxScored(_Event, frozen=True):
    """The bonuses are those that this move earned."""

    player: str
    box: str
    points: int
    upper_bonus: int
    extra_bonus: int


class PlayerForfeited(_Event, frozen=True):
    """`claimed_by` is null when the player gave up."""

    player: str
    claimed_by: str | None


class DiceReseeded(_Event, frozen=True):
    """Reveals the seed used so far, and commits to the next."""

    seed: str
    commitment: str


class FinalSeat(Struct, frozen=True, gc=False):
    player: str
    total: int
    full_card: bool
    result: Result | None


class GameFinished(_Event, frozen=True):
    rules: str
    practice: bool
    seed: str
    digest: str
    seats: tuple[FinalSeat, ...]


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
)


class FinishedGame(GameFinished, tag="GameFinished", frozen=True, omit_defaults=True):
    """A result. It has `events`, itself included, if they were asked for."""

    events: tuple[Event, ...] = ()
