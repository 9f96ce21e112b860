"""Disqualifying a seat in the console, and what the public then reads."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.games import Dealer
from tests.support.tables import solver_for
from tests.web.test_console import act


def deal(url):
    with Dealer(url) as dealer:
        cheat, elena = dealer.player("Sly"), dealer.player("Elena")
        return cheat, dealer.play(cheat, elena, totals=[26, 24], at="2020-02-10T12:00:00Z").id


@pytest.mark.slow
def test_a_moderator_disqualifies_a_seat_and_no_page_blames_the_opponent(
    new_site, redis_url, open_tab
):
    solver_for("general")
    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        cheat, game = thread.submit(deal, redis_url).result()
    site = new_site("--redis-url", redis_url)
    site.settle()
    token = site.json("operator", "add", "Mira", "--role", "moderator")["token"]
    tab = open_tab(f"/console#/game/{game}", url=site.url)
    tab.field("Operator's token").fill(token)
    tab.button("Sign in").click()

    tab.button("Disqualify a player").click()
    tab.field("Reason").fill("Picked dice")
    tab.confirm("Disqualify a player")
    dialog = tab.page.get_by_role("dialog")
    expect(dialog.get_by_role("alert").filter(has_text="Choose a player")).to_be_visible()
    dialog.get_by_role("combobox").select_option(cheat)
    assert tab.violations() == []
    tab.confirm("Disqualify a player")
    expect(tab.button("Undo a disqualification")).to_be_visible()
    tab.link("Record").click()
    expect(tab.link("Disqualified: Sly")).to_be_visible()
    site.settle()
    public = open_tab(f"/#/game/{game}", url=site.url)
    public.sees("Disqualified: Sly")
    public.sees("The winner was disqualified")
    expect(public.page.locator(".scorecard thead")).not_to_contain_text("Winner")
    public.visit("/#/champions").sees("a game of Sly was voided")
    expect(public.page.locator(".row strong")).to_have_text(["Elena"])

    tab.visit(f"/console#/player/{cheat}")
    act(tab, "Void for opponents too", "A second account")
    site.settle()
    public.page.reload()
    public.sees("a game on the board was voided")
    expect(public.page.locator("main")).not_to_contain_text("Elena")
    act(tab, "Undo their voids", "A mistake")
    tab.sees("Games restored: 1.")
    site.settle()
    public.page.reload()
    expect(public.page.locator(".row strong")).to_have_text(["Sly"])
