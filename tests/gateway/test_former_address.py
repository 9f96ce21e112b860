from tests.support.mailbox import Mailbox
from tests.support.players import PASSWORD, ok
from tests.support.waiting import until


def test_the_old_address_is_told_of_a_change_and_then_deleted(new_site, guest):
    with Mailbox() as mailbox:
        site = new_site(*mailbox.flags)
        player = guest(site.url).register()
        mailbox.take(player.email, "confirm")
        body = {"email": "new@example.com", "current_password": PASSWORD}
        ok(player.put("/v1/me/email", json=body))
        code = mailbox.code("new@example.com", "confirm")
        assert mailbox.letters == []

        mailbox.reply = "451 Try again later"
        ok(player.post("/v1/email-confirmations/confirm", json={"code": code}))
        until(lambda: mailbox.letters)
        mailbox.reply = "250 OK"
        assert player.email in player.get("/v1/me/export").text

        def is_deleted():
            site.json("webhook", "retry", "mail")
            return player.email not in player.get("/v1/me/export").text

        until(is_deleted)
        assert len(mailbox.letters) > 1
        for letter in mailbox.letters:
            assert letter["To"] == player.email
            assert f"{player.name} now has another e-mail address" in letter.get_content()
            assert "new@example.com" not in letter.get_content()


def test_a_second_change_does_not_silence_the_first_ones_notice(new_site, guest):
    with Mailbox() as mailbox:
        site = new_site(*mailbox.flags)
        player = guest(site.url).register()
        mailbox.take(player.email, "confirm")
        for address in ("second@example.com", "third@example.com"):
            ok(player.put("/v1/me/email", json={"email": address, "current_password": PASSWORD}))
            code = mailbox.code(address, "confirm")
            mailbox.reply = "451 Try again later"
            ok(player.post("/v1/email-confirmations/confirm", json={"code": code}))
        waiting = player.read("/v1/me/export")["account"]["former_emails"]
        assert waiting == [player.email, "second@example.com"]
