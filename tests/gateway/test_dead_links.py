"""A mailed link that no longer works says why."""

import pytest

from tests.support.mailbox import Mailbox
from tests.support.players import PASSWORD, ok

ASK = {"confirm": "/v1/email-confirmations", "reset": "/v1/password-resets"}
OPEN = {"confirm": "/v1/email-confirmations/confirm", "reset": "/v1/password-resets/check"}


@pytest.mark.parametrize("page", ["confirm", "reset"])
def test_a_dead_link_gives_its_own_cause(new_site, guest, page):
    with Mailbox() as mailbox:
        site = new_site(*mailbox.flags)
        player = guest(site.url).register()
        mailbox.take(player.email, "confirm")

        def new_code():
            ok(player.post(ASK[page], json={"login": player.email} if page == "reset" else {}))
            return mailbox.code(player.email, page)

        def why(code):
            return player.post(OPEN[page], json={"code": code}).json()["detail"]

        first, second = new_code(), new_code()
        assert "a newer link" in why(first)
        body = {"current_password": PASSWORD, "password": "a full house"}
        ok(player.put("/v1/me/password", json=body))
        assert why(second) == "`code` ended when a new password was set; ask for a new link."
        third = new_code()
        site.advance(days=4)
        assert why(third) == "`code` has expired; ask for a new link."
