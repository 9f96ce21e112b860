"""What an operator can have done, as it is stored.

This is a storage contract: add fields at the end, with defaults. Players are named by id alone, so
an erasure leaves the record whole.
"""

import zlib
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fivefold.api.operators import ActionType, Via
from fivefold.api.problems import invalid
from fivefold.features.games.events import FinalSeat
from fivefold.rules import Description

MAX_REASON = 500


class Standing(Struct, array_like=True, frozen=True):
    """What a finished game counts toward."""

    voided: bool = False
    """Nothing."""
    unrated: bool = False
    """Its cards count, but nobody has won or lost it."""
    disqualified: tuple[int, ...] = ()
    """The seats that count toward nothing. `counted.py` says what that means for the others."""
    voided_for: tuple[int, ...] | None = None
    """The seats for whose sake it was voided whole. Format 2 did not record them."""

    def voids_all(self, seats: int) -> bool:
        """Whether none of a game's seats counts, as when a solo game's is disqualified."""
        return self.voided or len(self.disqualified) == seats


class Correction(Struct, array_like=True, frozen=True):
    """A change of standing, with all of its game that a projection needs."""

    game: str
    follows: int
    """The game's end is among this many entries of its partition's log."""
    finished_at: int
    rules: str
    practice: bool
    players: tuple[str, ...]
    seats: tuple[FinalSeat, ...]
    before: Standing
    after: Standing
    private: bool = False

    @property
    def is_ranked(self) -> bool:
        """Whether its game is of a kind that counts on boards and profiles."""
        return not (self.practice or self.private)

    @property
    def named(self) -> list[str]:
        """The players for whose sake it was made. There are none if it is about the game."""
        before, after = self.before, self.after
        seats = {*before.disqualified} ^ {*after.disqualified}
        seats |= {*(before.voided_for or ())} ^ {*(after.voided_for or ())}
        return [player for seat, player in enumerate(self.players) if seat in seats]


class Closing(Struct, array_like=True, frozen=True):
    """A month's boards as they stood, each by rule set and with its rows as `BoardRow` text."""

    logs: list[int]
    """How much of each partition's log they had taken in, at least."""
    tops: dict[str, list[str]]
    left_out: dict[str, list[str]]
    """The rows of banned and erased players that would have been among those."""
    imported: int = 0
    """How much of the log of imported results they had taken in, at least."""
    compressed: bytes = b""
    """`tops` as it is stored from format 3 on, since the record stays in Redis. See `encode`."""


class Action(Struct, array_like=True, frozen=True):
    at: int
    operator: str
    via: Via
    type: ActionType
    target: str
    reason: str
    until: int | None = None
    """When a ban ends."""
    correction: Correction | None = None
    closing: Closing | None = None
    decided_at: int | None = None
    """When it was first done, if this entry does it again after a restore."""
    name: str | None = None
    """A tournament's new one."""
    rules: Description | None = None
    """The rule set that it added."""

    imported: dict[str, list[str]] | None = None
    """The best rows that an import adds to a closed month, as in `Closing.tops`."""


class Act(NamedTuple):
    """Who is acting, and why."""

    operator: str
    via: Via
    reason: str = ""
    decided_at: int | None = None


def by_server(reason: str) -> Act:
    return Act("fivefold", "server", reason)


def clean_reason(text: str) -> str:
    reason = " ".join(text.replace("\ufeff", "").split())
    try:
        reason.encode()
    except UnicodeEncodeError:
        raise invalid("reason", "has bytes that are not UTF-8") from None
    if not 0 < len(reason) <= MAX_REASON:
        raise invalid("reason", f"must say why, in at most {MAX_REASON} characters")
    return reason


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Action).decode
_decode_tops = msgspec.msgpack.Decoder(dict[str, list[str]]).decode
decode_standing = msgspec.msgpack.Decoder(Standing).decode


def encode(stored: Action | Standing) -> bytes:
    if isinstance(stored, Action) and (closing := stored.closing):
        compressed = zlib.compress(_encode(closing.tops))
        stored = replace(stored, closing=replace(closing, tops={}, compressed=compressed))
    return _encode(stored)


def decode(content: bytes) -> Action:
    action = _decode(content)
    if not ((closing := action.closing) and closing.compressed):
        return action
    try:
        tops = _decode_tops(zlib.decompress(closing.compressed))
    except zlib.error as error:
        raise msgspec.DecodeError(f"a month's rows are damaged: {error}") from None
    return replace(action, closing=replace(closing, tops=tops, compressed=b""))
