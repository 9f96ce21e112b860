"""An invitation's state, which is the fold of its events."""

from collections.abc import Iterable

from msgspec import Struct

from fivefold.features.invitations.events import (
    Event,
    InvitationMade,
    InvitationTaken,
    UnratedInvitationMade,
)


class Invitation(Struct, gc=False):
    """An invitation's state. If it has no history, the invitation does not exist yet."""

    id: str
    history: list[Event] = []

    @property
    def made(self) -> InvitationMade:
        first = self.history[0]
        assert isinstance(first, InvitationMade)
        return first

    @property
    def private(self) -> bool:
        return isinstance(made := self.made, UnratedInvitationMade) and made.private

    @property
    def friendly(self) -> bool:
        return isinstance(made := self.made, UnratedInvitationMade) and made.friendly

    @property
    def taken(self) -> InvitationTaken | None:
        last = self.history[-1]
        return last if isinstance(last, InvitationTaken) else None

    @property
    def ended(self) -> bool:
        return len(self.history) > 1

    def is_open(self, now: int) -> bool:
        return not self.ended and now < self.made.expires_at


def evolve(invitation: Invitation, event: Event) -> None:
    invitation.history.append(event)


def fold(invitation_id: str, events: Iterable[Event]) -> Invitation:
    return Invitation(invitation_id, list(events))
