from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.games import Dealer
from tests.support.players import Player, ok, play_out
from tests.web.tab import WALL


def deal_a_past_month(url):
    """Thirty players, ranked in the order of their numbers. Gives their sessions."""
    sessions = []
    with Dealer(url) as dealer:
        for number in range(1, 31):
            player = dealer.player(f"Veteran {number}")
            dealer.play(player, totals=[20], at=f"2020-02-10T12:{number:02}:00Z")
            who = {"id": player, "name": f"Veteran {number}", "guest": False, "bot": False}
            sessions.append({"token": dealer.tokens[player], "player": who})
    return sessions


def test_the_dashboard_and_the_home_page_change_when_a_game_ends(new_site, open_tab, guest):
    server = new_site()
    wall, home = open_tab("/dashboard", url=server.url), open_tab("/", url=server.url)
    boards = [tab.page.locator("[data-board='yahtzee/current']") for tab in (wall, home)]
    boards.append(home.page.locator("[data-board='yahtzee/all-time']"))
    for board in boards:
        expect(board).to_contain_text("No full card yet")

    rows = []
    for player in (guest(server.url).register(), guest(server.url).register()):
        total = play_out(player.start("yahtzee"), player)["seats"][0]["total"]
        rows = sorted([*rows, (player.name, total)], key=lambda row: -row[1])
        for board in boards:
            expect(board.locator("tbody th")).to_have_text([name for name, _ in rows])
            expect(board.locator(".score")).to_have_text([str(total) for _, total in rows])

    wall.field("Game").select_option("yahtzee")
    expect(wall.page.locator(".live-board")).to_have_count(1)
    wall.field("Period").select_option("all-time")
    expect(wall.page).to_have_url(f"{server.url}/dashboard?rules=yahtzee&period=all-time")
    expect(wall.page.locator("[data-board='yahtzee/all-time'] .score")).to_have_count(2)


@pytest.mark.slow
def test_a_past_month_fills_the_wall_and_can_be_paged_through(new_site, redis_url, open_tab):
    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        sessions = thread.submit(deal_a_past_month, redis_url).result()
    server = new_site("--redis-url", redis_url)
    last = Player(server.url, sessions[-1])
    server.settle()
    assert last.read("/v1/rankings/general/2020-02")["total"] == 30
    board = partial(last.read, "/v1/rankings/general/2020-02", limit=10)
    pages = [board(from_rank=15)]
    while pages[-1]["previous"]:
        pages.append(board(cursor=pages[-1]["previous"]))
    ranks = [[row["rank"] for row in page["items"]] for page in pages]
    assert ranks == [[*range(15, 25)], [*range(5, 15)], [1, 2, 3, 4]]
    assert board(cursor=pages[1]["next"]) == pages[0]
    last.close()
    veterans = [f"Veteran {number}" for number in range(1, 31)]

    tab = open_tab("/dashboard", last, **WALL)
    names = tab.page.locator(".board tbody th")
    tab.field("Period").select_option(label="February 2020")
    expect(names).to_have_text(veterans[:10])
    tab.sees("Nobody filled a card that month.")
    for screen in ({"width": 1280, "height": 720}, WALL["viewport"]):
        tab.page.set_viewport_size(screen)
        assert tab.page.evaluate("document.documentElement.scrollHeight") <= screen["height"]
    tab.button("Full screen").click()
    expect(tab.page.locator("html:fullscreen")).to_be_attached()

    tab.visit("/#/boards").field("Period").select_option(label="February 2020")
    expect(names).to_have_text(veterans[:25])
    tab.button("Find me").click()
    expect(tab.page.locator("main").get_by_role("link", name="Veteran 30")).to_be_focused()
    for again in (tab.page.reload, lambda: tab.link("Veteran 9").click() or tab.page.go_back()):
        again()
        expect(names).to_have_text(veterans[5:])
    # Away from its top, too, the board is live, and its ranks have no gaps.
    with closing(Player(server.url, sessions[0])) as first:
        ok(first.delete("/v1/me"))
    expect(names).to_have_text(veterans[6:])
    tab.button("Show higher ranks").click()
    expect(tab.page.locator(".rank")).to_have_text([str(rank) for rank in range(1, 30)])
    veterans = veterans[1:]
    tab.visit("/#/boards?rules=general&period=2020-02&from=3")
    tab.button("Back to the top").click()
    expect(names).to_have_text(veterans[:25])
    tab.button("Show more").click()
    expect(names).to_have_text(veterans)

    held = []
    tab.page.route("**/general/2020-02?*", lambda route: held.append(route))
    tab.visit("/#/boards?period=all-time&rules=yahtzee")
    expect(tab.field("Period")).to_have_value("all-time")
    tab.field("Game").select_option("general")
    with tab.page.expect_request("**/general/2020-02?*"):
        tab.field("Period").select_option("2020-02")
    tab.field("Game").select_option("yahtzee")
    tab.sees("Nobody filled a card that month.")
    with tab.page.expect_response("**/general/2020-02?*"):
        held[0].continue_()
    expect(names).to_have_count(0)


@pytest.mark.slow
def test_a_profile_charts_the_scores_in_the_order_played(site, open_tab, guest):
    player = guest().register()
    totals = [play_out(player.start(), player)["seats"][0]["total"] for _ in range(3)]
    play_out(player.start(practice=True), player)
    site.settle()
    assert player.read(f"/v1/players/{player.id}")["stats"]["general"]["games"] == 3

    tab = open_tab("/#/boards")
    tab.field("Find a player by name").fill(player.name)
    tab.page.locator(".found").get_by_text(player.name).click()

    name = f"Scores from oldest to newest: {', '.join(map(str, totals))}"
    expect(tab.page.get_by_role("img", name=name, exact=True).locator("circle")).to_have_count(3)
    expect(tab.page.locator(".figures dd").first).to_have_text(str(max(totals)))


THIRDS = """
from fivefold.plugins import Board

BOARDS = [Board("thirds", score=lambda game, seat: 200 / 3, combine="mean", periods=("all-time",))]
"""


@pytest.mark.slow
def test_a_score_s_decimals_are_written_as_in_the_page_s_language(
    new_site, open_tab, guest, tmp_path, monkeypatch
):
    (tmp_path / "thirds.py").write_text(THIRDS)
    monkeypatch.syspath_prepend(tmp_path)
    site = new_site("--plugins", "thirds")
    ann = guest(site.url)
    play_out(ann.start("general"), ann)
    site.settle()
    for language, score in (("en", "66.667"), ("bg", "66,667")):
        wall = open_tab(f"/dashboard?board=thirds&lang={language}", url=site.url, **WALL)
        expect(wall.page.locator("td.score")).to_have_text([score])
