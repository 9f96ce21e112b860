"""How the site tells of games that end with no move."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_an_expiry_a_silence_and_a_ban(new_site, open_tab, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    ann.challenge(bob, expires_in=60)
    silent, banned = (ann.do("accept", bob.challenge(ann))["id"] for _ in range(2))
    tab = open_tab(f"/#/game/{silent}", ann)
    tab.sees("to play")
    expect(tab.page.locator(".clock")).to_be_hidden()
    expect(tab.button("Claim on time")).to_be_hidden()

    site.advance(days=30, seconds=5)
    tab.page.clock.set_system_time(site.opened.clock.now() / 1000)
    tab.page.reload()
    tab.button("Claim on time").click()
    tab.sees("You won!")
    tab.visit("/#/inbox").sees("has expired")
    tab.visit(f"/#/game/{banned}").sees("to play")
    site.json("player", "ban", bob.id, "--reason", "A test")
    tab.sees("was removed from the game")
    tab.sees("Dice check")
    tab.sees("No dice were thrown in this game.")


def test_an_unknown_event_is_no_sign_of_unfair_dice(open_tab, guest):
    ann = guest()
    game = ann.do("forfeit", ann.do("roll", ann.start()))["id"]
    events = ann.events(game)
    events[-2]["type"] = "PlayerVanished"
    tab = open_tab("/", ann)
    tab.page.route("**/events", lambda route: route.fulfill(json={"items": events}))
    tab.visit(f"/#/game/{game}").sees("cannot tell whether the dice were fair")
    expect(tab.page.locator(".verdict .fault")).to_have_count(0)
