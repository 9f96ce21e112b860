import pytest
from playwright.sync_api import expect

from tests.support.players import ok
from tests.web.tab import PHONE

POOL = {"rules": "yahtzee_official", "turn_seconds": 30}


@pytest.mark.parametrize("is_registered", [True, False])
@pytest.mark.slow
def test_a_search_finds_a_duel_with_a_clock_which_is_unrated_for_a_guest(
    site, open_tab, guest, is_registered
):
    rival, player = guest().register(), guest().register() if is_registered else None
    tab = open_tab("/#/search?rules=yahtzee_official&pace=30", player, **PHONE)
    tab.button("Find an opponent").dblclick()
    tab.sees("Nobody else is waiting")
    tab.page.reload()
    tab.sees("Looking for an opponent")
    tab.button("Cancel").click()
    tab.button("Find an opponent").click()
    tab.sees("Looking for an opponent")
    expect(tab.page.get_by_text("As a guest you play unrated.")).to_have_count(0 if player else 1)
    assert tab.violations() == []

    ok(rival.put("/v1/me/search", json=POOL))
    game = rival.read(f"/v1/games/{tab.game_id()}")
    expect(tab.page.locator(".clock")).to_contain_text("seconds")
    if game["turn"]["player"] == rival.id:
        rival.do("roll", game)
    else:
        tab.roll()
    site.settle()
    assert game["id"] in rival.get("/v1/games").text
    expect(open_tab("/#/watch").page.locator(f"[href$='{game['id']}']")).to_be_visible()
    rival.do("forfeit", game)
    site.settle()
    if not is_registered:
        tab.sees("Only duels between registered players are rated.")
        return
    tab.sees("1,662 (+162.3)")
    tab.visit(f"/#/player/{rival.id}").sees("Provisional rating: 1,338")
    expect(tab.page.get_by_role("img", name="1500, 1338")).to_be_visible()
    tab.visit("/dashboard?board=ratings").sees("Nobody has played ten rated duels")


@pytest.mark.slow
def test_a_strict_clock_warns_and_ends_the_game_by_itself(new_site, open_tab, guest):
    site = new_site()
    ann, bob = guest(site.url), guest(site.url)
    game = ann.challenge(bob, turn_seconds=8, auto_claim=True)
    tab = open_tab(f"/#/game/{game['id']}", ann)
    tab.sees("Strict clock")
    with site.time.stopped():
        bob.do("accept", game)
        expect(tab.page.locator(".clock[data-short]")).to_contain_text("Your time is running out.")
        site.advance(seconds=9)
    tab.sees("ran out of time")
