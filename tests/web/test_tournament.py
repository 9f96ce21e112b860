import re

import pytest
from playwright.sync_api import expect

from tests.support.players import ok
from tests.tournaments.test_running import Cup
from tests.web.tab import PHONE


@pytest.mark.slow
def test_a_knockout_of_three_from_the_form_to_the_winner_on_a_phone(site, open_tab, guest):
    host, top, last = guest().register(), guest(), guest()
    tab = open_tab("/#/tournaments", host, **PHONE)
    tab.link("Organise a tournament").click()
    tab.field("Name of the tournament").fill("<i>Купа</i>")
    tab.button("Create the tournament").dblclick()
    tab.sees("Nobody has joined yet.")
    cup = tab.page.url.rsplit("/", 1)[1]
    path = f"/v1/tournaments/{cup}"
    ok(top.post(f"{path}/join"))
    tab.button("Join").click()
    tab.sees("Stay on this page")
    other = open_tab(f"/#/tournament/{cup}", last, **PHONE)
    other.button("Join").dblclick()
    other.sees("Stay on this page")
    wall = open_tab(f"/dashboard?tournament={cup}")
    tab.button("Start now").click()
    expect(tab.button("Start now")).to_have_count(0)

    for number, rival in enumerate((last, top)):
        site.settle()
        pairings = host.read(path)["rounds"][number]
        [game] = [one["game"] for one in pairings if one["game"]]
        expect(tab.page).to_have_url(re.compile(f"#/game/{game}"))
        if rival is last:
            expect(other.page).to_have_url(re.compile(f"#/game/{game}"))
            wall.sees("Bye")
            # As from the inbox, which knows nothing of tournaments.
            tab.visit(f"/#/game/{game}")
        if (state := host.read(f"/v1/games/{game}"))["turn"]["player"] == rival.id:
            rival.play_turn(state)
        tab.play_turn()
        tab.settle()
        rival.do("forfeit", state)

    tab.link("To the tournament").click()
    for each in (tab, wall):
        each.sees(f"{host.name} won")
        assert each.violations() == []
        expect(each.page.locator(".live")).to_be_hidden()
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    site.settle()
    tab.visit(f"/#/player/{host.id}").sees("Winner of <i>Купа</i>")
    made = [one["organiser"]["id"] for one in host.read("/v1/tournaments")["items"]]
    assert made.count(host.id) == 1


@pytest.mark.slow
def test_the_page_says_how_games_ended_and_why_the_leader_has_no_title(site, open_tab, guest):
    host, players = guest().register(), [guest() for _ in range(4)]
    listed = open_tab("/#/tournaments", host)
    listed.sees("Open to join")
    cup = Cup(site, host, players, name="Leavers' cup", rounds=2)
    listed.sees("Leavers' cup")
    cup.start().play(1)
    with site.holding("tournament rounds"):
        cup.play(2)
        ok(players[0].post(f"{cup.path}/leave"))
    won = f"{cup.end()['winner']['name']} won"
    listed.sees(won)
    tab = open_tab(f"/#/tournament/{cup.id}", host, **PHONE)
    tab.sees("is at the top but left")
    expect(tab.page.locator(".side", has_text="Gave up")).to_have_count(4)
    expect(tab.page.locator(".side .total")).to_have_count(8)
    expect(tab.page.locator(".standings abbr")).to_have_text(["Pts", "Bh", "SB", "W"])
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert tab.violations() == []


@pytest.mark.slow
def test_an_entrant_learns_why_they_cannot_join_and_of_a_cancellation(site, open_tab, guest):
    host, ann, bob = guest().register(), guest(), guest()
    cup = Cup(site, host, [bob])
    for _ in range(5):
        ok(ann.post(f"{cup.path}/join"))
        ok(ann.post(f"{cup.path}/leave"))
    tab, other = open_tab(f"/#/tournament/{cup.id}", ann), open_tab("/#/inbox", bob)
    tab.button("Join").click()
    tab.sees("You have left this tournament five times")
    other.sees("Nothing yet")
    ok(host.post(f"{cup.path}/cancel"))
    other.sees("The tournament Friday cup has been cancelled")


@pytest.mark.slow
def test_the_wall_fits_a_long_title_and_shows_games_in_play_first(site, open_tab, guest):
    host, players = guest().register(), [guest() for _ in range(27)]
    cup = Cup(site, host, players, name="W" * 59, format="knockout").start()
    wall = open_tab(f"/dashboard?tournament={cup.id}", viewport={"width": 1920, "height": 1080})
    wall.sees("Pairings 1–10 of 16")
    expect(wall.page.locator(".round .tag")).to_have_text(["In play"] * 10)
    expect(wall.page.locator("tbody tr")).to_have_count(10)
    assert wall.page.evaluate("document.documentElement.scrollHeight") <= 1080
    site.json("tournament", "cancel", cup.id, "--reason", "Its name")
    expect(wall.page.locator("h1")).to_have_text(f"Tournament {cup.id[1:5]}")
