"""What can happen to an invitation, as it is stored.

This is a storage contract. Never renumber a tag or move a field; add fields at the end.
"""

from msgspec import Struct


class Terms(Struct, array_like=True, frozen=True, gc=False):
    rules: str
    practice: bool
    turn_seconds: int | None
    auto_claim: bool = False


class _Event(Struct, array_like=True, frozen=True, gc=False):
    at: int
    idempotency_hash: bytes


class InvitationMade(_Event, tag=1, frozen=True):
    maker: str
    terms: Terms
    expires_at: int


class UnratedInvitationMade(InvitationMade, tag=5, frozen=True):
    """It has a tag of its own, so that other invitations keep their bytes."""

    private: bool
    friendly: bool


class InvitationTaken(_Event, tag=2, frozen=True):
    taker: str
    game: str
    """The duel that follows from this."""


class InvitationWithdrawn(_Event, tag=3, frozen=True):
    pass


class InvitationExpired(_Event, tag=4, frozen=True):
    pass


Made = InvitationMade | UnratedInvitationMade
Event = Made | InvitationTaken | InvitationWithdrawn | InvitationExpired
