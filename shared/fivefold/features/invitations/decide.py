"""The rules of invitations: a command becomes events, or a refusal."""

from msgspec.structs import asdict

from fivefold.api.problems import Refusal, no_such
from fivefold.features.invitations.commands import Command, Expire, Make, MakeUnrated, Take
from fivefold.features.invitations.events import (
    Event,
    InvitationExpired,
    InvitationMade,
    InvitationTaken,
    InvitationWithdrawn,
    UnratedInvitationMade,
)
from fivefold.features.invitations.state import Invitation


def decide(
    invitation: Invitation, command: Command, player: str, now: int, hashed: bytes = b""
) -> list[Event]:
    """Gives no events for what has already happened, so taking and withdrawing can be repeated."""
    if isinstance(command, Make):
        made = InvitationMade(now, hashed, player, command.terms, now + command.expires_in * 1000)
        if isinstance(command, MakeUnrated):
            made = UnratedInvitationMade(
                **asdict(made), private=command.private, friendly=command.friendly
            )
        return [] if invitation.history else [made]
    if not invitation.history:
        raise no_such("invitation")
    if isinstance(command, Take):
        check_taker(invitation, player, now)
        return [] if invitation.taken else [InvitationTaken(now, hashed, player, command.game)]
    if isinstance(command, Expire):
        if invitation.is_open(now):
            raise Refusal("too_early", "The invitation has not expired yet.")
        return [] if invitation.ended else [InvitationExpired(now, hashed)]
    if player != invitation.made.maker:
        if invitation.private and invitation.taken and invitation.taken.taker != player:
            raise no_such("invitation")
        raise Refusal("not_a_player", "Only the player who made an invitation can withdraw it.")
    if invitation.taken:
        raise Refusal(
            "not_challenged", f"It has been accepted, and is the game {invitation.taken.game}."
        )
    return [] if invitation.ended else [InvitationWithdrawn(now, hashed)]


def check_stands(invitation: Invitation, now: int) -> None:
    """Refuses one that was withdrawn or has expired, which released clients would take for open."""
    if not (invitation.taken or invitation.is_open(now)):
        raise Refusal("not_found", "This invitation has been withdrawn, or has expired.")


def check_taker(invitation: Invitation, player: str, now: int) -> None:
    check_stands(invitation, now)
    if player == invitation.made.maker:
        raise Refusal("self_challenge", "This is your own invitation. Send it to someone.")
    if invitation.taken and invitation.taken.taker != player:
        raise Refusal("not_challenged", "Someone else has accepted this. Ask for a new link.")
