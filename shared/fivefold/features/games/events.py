"""What can happen in a game, as it is stored: msgpack arrays of the tag, then the fields.

This is a storage contract. Never renumber a tag or move a field; add fields at the end, with a
default. The store is RAM, so players are seat numbers and hashes are raw bytes here;
`publish` gives the form that the API shows.
"""

from typing import Literal, final

from msgspec import Struct

from fivefold.api.events import Origin, Result

WayOut = Literal["gave_up", "timed_out", "removed"]


class Terms(Struct, frozen=True, omit_defaults=True, gc=False):
    """The terms of a game that are outside the public form of its events.

    They are stored as a map without defaults, so a new term changes no stored bytes.
    """

    origin: Origin
    tournament: str | None = None
    rated: bool | None = None
    """Whether the game may move ratings. With None, any duel between people may, but practice."""
    scoring: bytes | None = None
    """`RuleSet.packed`, if the set is not shipped, so that a replay needs nothing else."""
    private: bool = False
    friendly: bool = False
    """Whether its players asked for it not to be rated."""


class _Event(Struct, array_like=True, frozen=True, gc=False):
    at: int
    idempotency_hash: bytes
    """Set on a command's first event, and empty on those that follow from it."""


class Opening(_Event, frozen=True):
    rules: str
    players: tuple[str, ...]
    practice: bool
    turn_seconds: int | None
    commitment: bytes


class GameStarted(Opening, tag=1, frozen=True):
    terms: Terms | None = None
    """Only a game's first event has them, and games from before format 3 have none."""


class ChallengeSent(Opening, tag=2, frozen=True):
    expires_at: int | None = None
    auto_claim: bool = False
    terms: Terms | None = None
    """These three are not in the public form. `history.encode` leaves defaults off."""


class PlayersPaired(Opening, tag=11, frozen=True):
    auto_claim: bool
    terms: Terms


class ChallengeAccepted(_Event, tag=3, frozen=True):
    seat: int


class ChallengeDeclined(_Event, tag=4, frozen=True):
    seat: int
    seed: bytes
    """Never used, but a backup that was cut just before this event needs it."""


class ChallengeExpired(_Event, tag=12, frozen=True):
    seed: bytes
    """As in `ChallengeDeclined`."""


@final
class DiceRolled(_Event, tag=5, frozen=True):
    seat: int
    throw: int
    entropy: bytes
    dice: tuple[int, ...]


@final
class DiceHeld(_Event, tag=6, frozen=True):
    seat: int
    positions: tuple[int, ...]


@final
class BoxScored(_Event, tag=7, frozen=True):
    seat: int
    box: str
    points: int
    upper_bonus: int
    extra_bonus: int


class Departure(_Event, frozen=True):
    seat: int


class PlayerForfeited(Departure, tag=8, frozen=True):
    claimed_by: int | None


class TurnTimedOut(Departure, tag=13, frozen=True):
    pass


class PlayerRemoved(Departure, tag=14, frozen=True):
    pass


class DiceReseeded(_Event, tag=9, frozen=True):
    seed: bytes
    commitment: bytes


class FinalSeat(Struct, array_like=True, frozen=True, gc=False):
    total: int
    full_card: bool
    result: Result | None


class GameFinished(_Event, tag=10, frozen=True):
    seed: bytes
    digest: bytes
    seats: tuple[FinalSeat, ...]


First = GameStarted | ChallengeSent | PlayersPaired
CalledOff = ChallengeDeclined | ChallengeExpired
Ending = CalledOff | GameFinished
Lifecycle = First | ChallengeAccepted | Ending
Event = (
    Lifecycle
    | DiceRolled
    | DiceHeld
    | BoxScored
    | PlayerForfeited
    | TurnTimedOut
    | PlayerRemoved
    | DiceReseeded
)
Revealing = DiceReseeded | Ending
"""The events that hold the seed which was in force until then."""

LIFECYCLE = frozenset(Lifecycle.__args__)
"""The event types that are copied to the partition log."""


def way_out(event: Departure) -> WayOut:
    if isinstance(event, PlayerRemoved):
        return "removed"
    gave_up = isinstance(event, PlayerForfeited) and event.claimed_by is None
    return "gave_up" if gave_up else "timed_out"


def pack_entropy(text: str) -> bytes:
    """Packs whole bytes of lower-case hex behind a zero byte, and keeps other text as typed."""
    if text and len(text) % 2 == 0 and text == text.lower():
        return b"\0" + bytes.fromhex(text)
    return text.encode("ascii")


def unpack_entropy(packed: bytes) -> str:
    return packed[1:].hex() if packed[:1] == b"\0" else packed.decode("ascii")


def is_private(first: Event) -> bool:
    """Whether the game that begins with this event is private."""
    return isinstance(first, First) and first.terms is not None and first.terms.private
