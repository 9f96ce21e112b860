import re

from playwright.sync_api import expect

from tests.support.players import ok
from tests.web.tab import PHONE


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
