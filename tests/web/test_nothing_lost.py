"""Nothing typed or reached is lost."""

import pytest
from playwright.sync_api import expect

from tests.support.players import PASSWORD, play_out

pytestmark = pytest.mark.slow


def test_forms_outlast_a_change_of_language_and_a_new_game_a_reload(open_tab, guest):
    rival = guest().register()
    tab = open_tab("/#/register")
    typed = {"#name": "Мира", "#email": "mira@example.com", "#password": "half typed"}
    for field, text in typed.items():
        tab.page.locator(field).fill(text)
    tab.button("Български").click()
    tab.sees("Създай профил")
    assert {field: tab.page.locator(field).input_value() for field in typed} == typed

    tab.visit("/#/play").page.locator("[value=yahtzee]").check()
    tab.page.locator("[value=players]").check()
    tab.page.locator("#search").fill(rival.name)
    tab.button(f"Покани {rival.name}").click()
    tab.page.locator("#pace").select_option("300")
    tab.page.get_by_role("checkbox", name="Тренировка").check()
    for again in (tab.button("English").click, tab.page.reload):
        again()
        expect(tab.button(f"Remove {rival.name}")).to_be_visible()
        expect(tab.page.locator("input:checked:visible")).to_have_count(3)
        expect(tab.page.locator("[value=yahtzee]")).to_be_checked()
        expect(tab.field("Time for a turn")).to_have_value("300")


def test_a_replay_keeps_its_place(open_tab, guest):
    player = guest()
    tab = open_tab(f"/#/replay/{play_out(player.start(), player)['id']}")
    tab.page.get_by_role("slider").fill("11")
    tab.button("Forward").click()
    tab.page.reload()
    tab.sees("12 of")
    tab.link("To the table").click()
    expect(tab.headline).to_be_visible()
    tab.page.go_back()
    tab.sees("12 of")


def test_mailed_links_name_their_account_and_say_at_once_when_they_are_dead(
    new_site, open_tab, guest, mailbox
):
    url = new_site(*mailbox.flags).url
    player = guest(url).register()
    tab = open_tab("/#/account", player)
    tab.sees("This address is not confirmed yet.")
    phone = open_tab(mailbox.link(player.email, "confirm"))
    expect(phone.button("Confirm my address")).to_be_visible()
    assert not player.read("/v1/me")["email_confirmed"]
    phone.button("Confirm my address").click()
    phone.sees(f"address of {player.name} is confirmed")
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    tab.sees("This address is confirmed.")
    tab.field("New e-mail").fill("new@example.org")
    tab.field("Password").fill(PASSWORD)
    tab.button("Save the address").click()
    tab.sees("new@example.org takes its place")
    tab.visit(mailbox.link("new@example.org", "confirm")).button("Confirm my address").click()
    tab.sees(f"address of {player.name} is confirmed")
    tab.link("My account").last.click()
    tab.sees("This address is confirmed.")
    tab.field("New e-mail").fill("new@example.org")
    tab.field("Password").fill(PASSWORD)
    tab.button("Save the address").click()
    tab.sees("so no link was sent")

    tab = open_tab("/#/sign-in", guest(url))
    tab.link("Forgotten password").click()
    expect(tab.button("Send me a link")).to_be_visible()
    tab.field("Name or e-mail").fill(player.name)
    tab.button("Send me a link").click()
    tab.sees("an e-mail with a link is on its way")
    tab.visit(link := mailbox.link("new@example.org", "reset"))
    tab.sees(f"This link sets the password of {player.name}.")
    tab.field("New password").fill("a full house")
    tab.field("Password again").fill("a full house")
    tab.button("Save the password").click()
    tab.sees("Leave the guest's games behind?")
    tab.confirm("Save and sign in")
    expect(tab.page.locator(".who")).to_have_text(player.name)

    tab.visit(link).sees("because a new password has been set")
    expect(tab.page.locator("form")).to_have_count(0)
