"""What can happen in a game, as it is stored: msgpack arrays of the tag, then the fields.

This is a storage contract. Never renumber a tag or move a field; add fields at the end, with a
default. The store is RAM, so players are seat numbers and hashes are raw bytes here;
`publish` gives the form that the API shows.
"""

from typing import final

from msgspec import Struct

from fivefold.api.events import Result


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
    pass


class ChallengeSent(Opening, tag=2, frozen=True):
    expires_at: int | None = None
    auto_claim: bool = False
    """Neither is in the public form, which is frozen. `history.encode` leaves defaults off."""


class ChallengeAccepted(_Event, tag=3, frozen=True):
    seat: int


class ChallengeDeclined(_Event, tag=4, frozen=True):
    seat: int
    seed: bytes
    """Never used, but a backup that was cut just before this event needs it."""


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


class PlayerForfeited(_Event, tag=8, frozen=True):
    seat: int
    claimed_by: int | None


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


Lifecycle = GameStarted | ChallengeSent | ChallengeAccepted | ChallengeDeclined | GameFinished
Event = Lifecycle | DiceRolled | DiceHeld | BoxScored | PlayerForfeited | DiceReseeded
Ending = ChallengeDeclined | GameFinished

LIFECYCLE = frozenset(Lifecycle.__args__)
"""The event types that are copied to the partition log."""


def pack_entropy(text: str) -> bytes:
    """Packs whole bytes of lower-case hex behind a zero byte, and keeps other text as typed."""
    if text and len(text) % 2 == 0 and text == text.lower():
        return b"\0" + bytes.fromhex(text)
    return text.encode("ascii")


def unpack_entropy(packed: bytes) -> str:
    return packed[1:].hex() if packed[:1] == b"\0" else packed.decode("ascii")
