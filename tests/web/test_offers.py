"""Links and challenges that are withdrawn or expire."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.players import PASSWORD, ok
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def test_a_timed_link_is_made_once_stands_briefly_and_is_withdrawn(open_tab, guest):
    player = guest()
    maker = open_tab("/#/play?against=link", player)
    maker.field("Time for a turn").select_option(label="1 minute")
    expect(maker.field("Time to accept")).to_have_value("300")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    maker.page.route("**/v1/invitations", lose_the_reply, times=1)
    maker.button("Make the link").dblclick()
    maker.sees("your first turn starts at once")
    [link] = player.read("/v1/me/invitations")["items"]
    visitor = open_tab(f"/#/join/{link['id']}")
    visitor.sees("Open until")

    ok(player.send_command("/v1/invitations", rules="yahtzee"))
    maker.link("My games").click()
    maker.sees("Open links")
    assert maker.violations() == []
    maker.button("Withdraw").first.click()
    expect(maker.button("Withdraw")).to_have_count(1)
    # The second half of a slow double click, on the row that has moved up.
    maker.button("Withdraw").dispatch_event("click", {"detail": 2})
    maker.page.locator(f"[href='#/join/{link['id']}']").click()
    expect(maker.field("Invitation link")).to_be_visible()
    maker.button("Withdraw").click()
    maker.sees("Nobody accepted it")

    visitor.sees("This invitation has been withdrawn")
    visitor.page.reload()
    visitor.sees("It has been withdrawn or has expired")


def test_an_offer_that_expires_or_is_called_off_does_not_read_as_declined(
    new_site, open_tab, guest
):
    site = new_site()
    challenger, invited = guest(site.url), guest(site.url)
    challenger.do("decline", challenger.challenge(invited, expires_in=3600))
    invited.do("decline", challenger.challenge(invited, expires_in=3600))
    with site.time.stopped():
        expiring = challenger.challenge(invited, expires_in=1)
        link = ok(invited.send_command("/v1/invitations", rules="general", expires_in=1))
        maker = open_tab(f"/#/join/{link['id']}", invited)
        expect(maker.field("Invitation link")).to_be_visible()
        site.advance(seconds=2)

    tab = open_tab(f"/#/game/{expiring['id']}", invited)
    expect(tab.headline).to_have_text("Expired")
    tab.sees("The challenge expired.")
    tab.visit("/#/games")
    expect(tab.page.locator(".row .tag")).to_have_text(["Expired", "Declined", "Called off"])
    tab.visit("/#/inbox").sees("called off a game of General")
    tab.sees(re.compile("The challenge to General with .* has expired"))

    expect(maker.page.locator(".invitation")).to_contain_text("has expired")
    expect(maker.page.locator(".notice.fault")).to_have_count(0)


def test_a_start_is_announced_on_any_page_and_after_a_reload(open_tab, guest):
    maker, taker = guest(), guest().register()
    link = ok(maker.send_command("/v1/invitations", rules="general", turn_seconds=3600))
    tab = open_tab("/#/rules", maker)
    ok(taker.post(f"/v1/invitations/{link['id']}/accept"))
    tab.sees(f"Your game against {taker.name} has begun, and it has a clock.")
    assert tab.violations() == []
    tab.page.reload()
    tab.link("Go to the table").click()
    expect(tab.headline).to_have_text("Your turn")
    expect(tab.page.locator("#alerts")).to_be_empty()


def test_a_short_clock_link_outlasts_a_reload_but_not_its_makers_leaving(open_tab, guest):
    stayer, *leavers = guest(), guest(), guest(), guest().register()
    tabs = [open_tab("/#/play?against=link&pace=60", player) for player in (stayer, *leavers)]
    for tab in tabs:
        tab.button("Make the link").click()
        tab.sees("If you close the site, the link is withdrawn")
    with tabs[0].page.expect_websocket() as opened:
        tabs[0].page.reload()
    opened.value.wait_for_event("framereceived")
    tabs[1].page.close(run_before_unload=True)
    tabs[2].visit("/dashboard")
    again = leavers[2].post("/v1/sessions", json={"login": leavers[2].name, "password": PASSWORD})
    leavers[2].headers["Authorization"] = f"Bearer {ok(again)['token']}"
    tabs[3].visit("/#/account").button("Sign out").click()
    until(lambda: not any(one.read("/v1/me/invitations")["items"] for one in leavers))
    assert len(stayer.read("/v1/me/invitations")["items"]) == 1
