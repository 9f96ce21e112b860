"""Given these events, when this command, then these events or this refusal."""

import pytest

from fivefold.api.problems import Refusal
from fivefold.features.invitations.commands import Expire, Make, Take, Withdraw
from fivefold.features.invitations.decide import decide
from fivefold.features.invitations.events import (
    InvitationExpired,
    InvitationMade,
    InvitationTaken,
    InvitationWithdrawn,
    Terms,
)
from fivefold.features.invitations.state import fold

TERMS = Terms("general", False, 60)
MADE = InvitationMade(1000, b"", "ann", TERMS, 6000)
TAKEN = InvitationTaken(2000, b"", "bob", "game")
WITHDRAWN, EXPIRED = InvitationWithdrawn(2000, b""), InvitationExpired(6000, b"")


@pytest.mark.parametrize(
    ("given", "player", "now", "command", "then"),
    [
        ([], "ann", 1000, Make(TERMS, 5), [MADE]),
        ([], "bob", 2000, Take("game"), "not_found"),
        ([MADE], "bob", 2000, Take("game"), [TAKEN]),
        ([MADE], "bob", 5999, Take("game"), [InvitationTaken(5999, b"", "bob", "game")]),
        ([MADE], "bob", 6000, Take("game"), "not_found"),
        ([MADE], "ann", 2000, Take("game"), "self_challenge"),
        ([MADE, TAKEN], "bob", 9000, Take("game"), []),
        ([MADE, TAKEN], "cid", 3000, Take("other"), "not_challenged"),
        ([MADE, WITHDRAWN], "bob", 3000, Take("game"), "not_found"),
        ([MADE], "ann", 2000, Withdraw(), [WITHDRAWN]),
        ([MADE], "bob", 2000, Withdraw(), "not_a_player"),
        ([MADE, WITHDRAWN], "ann", 3000, Withdraw(), []),
        ([MADE, EXPIRED], "ann", 7000, Withdraw(), []),
        ([MADE, TAKEN], "ann", 3000, Withdraw(), "not_challenged"),
        ([MADE], "", 5999, Expire(), "too_early"),
        ([MADE], "", 6000, Expire(), [EXPIRED]),
        ([MADE, TAKEN], "", 6000, Expire(), []),
    ],
)
def test_a_command_gives_its_events_or_its_refusal(given, player, now, command, then):
    try:
        outcome = decide(fold("id", given), command, player, now)
    except Refusal as refusal:
        outcome = refusal.code
    assert outcome == then
