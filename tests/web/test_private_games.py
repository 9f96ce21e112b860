"""Private and friendly games on the site and in the console."""

import pytest
from playwright.sync_api import expect

from tests.support.operators import Operator
from tests.support.players import ok, play_out
from tests.support.tables import solver_for

pytestmark = pytest.mark.slow


def tick(tab, name):
    return tab.page.locator(".tick", has=tab.page.get_by_text(name, exact=True))


def test_friendly_is_offered_only_where_a_game_could_be_rated(open_tab, guest):
    ann, bob = guest().register(), guest().register()
    tab = open_tab("/#/play", ann)
    expect(tick(tab, "Private")).to_be_visible()
    expect(tick(tab, "Friendly")).to_be_hidden()
    tab.visit(f"/#/play?with={bob.id}")
    tick(tab, "Friendly").click()
    for other in ("Private", "Practice"):
        tick(tab, other).click()
        expect(tick(tab, "Friendly")).to_be_hidden()
        tick(tab, other).click()
    tab.page.locator(".opponents .chip:not(.seated)").last.click()
    expect(tick(tab, "Friendly")).to_be_hidden()
    tab.page.locator(".chip.seated").last.click()
    tab.page.reload()
    tab.button("Challenge").dblclick()

    tab.sees("Friendly · Counts on the boards")
    game = bob.do("accept", ann.read(f"/v1/games/{tab.game_id()}"))
    assert (game["rated"], game["friendly"]) == (False, True)
    bob.do("forfeit", ann.play_turn(game))
    tab.sees("It was a friendly game")
    tab.visit(f"/#/player/{ann.id}").sees("General · Friendly")


def test_a_private_link_makes_a_game_that_only_its_players_see(open_tab, guest):
    ann, bob = guest(), guest()
    tab = open_tab("/#/play?against=link", ann)
    tick(tab, "Private").click()
    tab.button("Make the link").click()
    tab.sees("General · Private")
    link = ok(bob.post(f"/v1/invitations/{tab.page.url.rsplit('/', 1)[1]}/accept"))
    expect(tab.page.locator(".table-page .heading p").first).to_have_text("Private")
    bob.do("forfeit", link)
    expect(tab.headline).to_have_text("You won!")
    for page in ("games", f"replay/{link['id']}"):
        tab.visit(f"/#/{page}").sees("General · Private")

    # A public challenge is not this game's rematch.
    bob.challenge(ann)
    tab.visit(f"/#/game/{link['id']}")
    expect(tab.page.locator("#games-count .badge")).to_have_text("1")
    tab.button("Rematch").click()
    tab.sees("Waiting for")
    assert ann.read(f"/v1/games/{tab.game_id()}")["private"]

    tab.page.evaluate("localStorage.clear()")
    tab.page.reload()
    tab.sees("If it is a private game of yours, sign in")


@pytest.mark.parametrize("access", ["public", "members"])
def test_the_console_replays_a_private_game(new_site, open_tab, member, access):
    solver_for("general")
    site = new_site("--access", access)
    player = member(site)
    game = play_out(player.start(private=True), player)
    site.settle()
    with Operator(site.url, site.store, "auditor") as operator:
        tab = open_tab(f"/console#/game/{game['id']}", url=site.url)
        tab.page.locator("#token").fill(operator.token)
    tab.button("Sign in").click()
    tab.sees("General · Private")
    tab.page.reload()
    expect(tab.page.locator(".replay .card")).to_contain_text(player.name)
    expect(tab.page.locator(".decision").first).to_be_visible()
    tab.button("Sign out").click()
    expect(tab.page.locator(".replay")).to_have_count(0)
