"""Stale is never shown as live."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.players import ok
from tests.support.processes import frozen

pytestmark = pytest.mark.slow


def test_live_goes_out_while_the_gateway_the_store_or_the_ranking_hangs(run, open_tab):
    server = run("up", "--bots", "off")
    tabs = [open_tab(address, url=server.url) for address in ("/", "/dashboard")]
    for name in ("gateway", "store", "ranking"):
        for tab in tabs:
            expect(tab.page.locator(".live")).to_have_text("Live")
        with frozen(server.children()[name]):
            for tab in tabs:
                expect(tab.page.locator(".live.lost")).to_be_visible()
            expect(tabs[0].page.locator("#link")).not_to_be_empty()
    expect(tabs[0].page.locator("#link")).to_be_empty()


def test_open_tabs_follow_a_renaming_and_an_erasure(open_tab, guest):
    ann, bob = guest().register(), guest()
    game = bob.do("accept", ann.challenge(bob))
    tabs = [open_tab(f"/#/{page}", bob) for page in (f"game/{game['id']}", "games", "inbox")]
    tabs += [open_tab(f"/#/player/{ann.id}"), open_tab("/#/rules", ann)]
    for tab in tabs:
        tab.sees(ann.name)

    own = open_tab("/#/account", ann)
    own.field("Name").fill(name := f"Renamed {ann.id[:6]}")
    own.button("Save the name").click()
    for tab in (own, *tabs):
        tab.sees(name)
        expect(tab.page.get_by_text(ann.name)).to_have_count(0)

    ok(ann.delete("/v1/me"))
    for tab in tabs[:-1]:
        tab.sees("Deleted player")
        expect(tab.page.get_by_text(name)).to_have_count(0)


def test_an_ended_session_is_said_so_and_leads_back(open_tab, guest):
    player = guest().register()
    game = player.start()
    tab = open_tab(f"/#/game/{game['id']}", player)
    expect(tab.headline).to_have_text("Your turn")
    ok(player.delete("/v1/sessions/current"))
    tab.sees("Your session has ended")
    tab.link("Sign in again").click()
    tab.sign_in(player.name)
    expect(tab.headline).to_have_text("Your turn")
    expect(tab.page.locator("#alerts")).to_be_empty()


def test_a_registration_whose_reply_is_lost_still_signs_in(open_tab, guest):
    tab, name = open_tab("/#/register"), f"Lost {guest().id}"

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    tab.page.route("**/v1/players", lose_the_reply)
    tab.register(name, f"{name[5:]}@example.com")
    tab.sees(f"Welcome, {name}!")


def test_my_games_follow_while_the_lists_are_behind(new_site, open_tab, guest):
    site = new_site()
    ann, bob = (guest(site.url) for _ in range(2))
    first = open_tab("/#/games", ann)
    old = bob.challenge(ann)
    first.sees("You are challenged")
    site.settle()
    assert ann.read("/v1/me/games")["items"]
    with site.without("ranking"):
        bob.challenge(ann, rules="yahtzee")
        ann.do("decline", old)

        expect(first.page.locator(".row .tag")).to_have_text(["You are challenged", "Declined"])
        second = open_tab("/#/games", ann)
        expect(second.page.locator(".row")).to_contain_text(["Yahtzee", "General"])


def test_my_games_have_one_that_ended_on_another_page_while_the_lists_are_behind(
    new_site, open_tab, guest
):
    site = new_site()
    ann, bob = (guest(site.url) for _ in range(2))
    tab = open_tab("/#/games", ann)
    game = bob.challenge(ann)
    tab.sees("You are challenged")
    with site.without("ranking"):
        tab.visit("/#/rules")
        expect(tab.page).to_have_title(re.compile(r"^\(1\)"))

        ann.do("decline", game)

        expect(tab.page).not_to_have_title(re.compile(r"^\(1\)"))
        tab.visit("/#/games")
        expect(tab.page.locator(".row .tag")).to_have_text(["Declined"])
