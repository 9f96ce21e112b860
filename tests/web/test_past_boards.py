"""The date on the page of boards, and the wall's marks for who has risen."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support.games import Dealer
from tests.web.tab import WALL

pytestmark = pytest.mark.slow

ZONES = ("Pacific/Auckland", "Pacific/Honolulu")


@pytest.fixture
def club(new_site, redis_url):
    """Gives the site, and yesterday's date there. Cem rose and Dan came at midnight."""
    # The day must not end there during the test.
    zone = next(zone for zone in ZONES if datetime.now(ZoneInfo(zone)).hour < 23)
    midnight = datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0, microsecond=0)
    before = midnight - timedelta(milliseconds=1)

    def deal():
        with Dealer(redis_url, time_zone=zone) as dealer:
            ann, bob, cem, dan = map(dealer.player, ("Ann", "Bob", "Cem", "Dan"))
            for player, total in ((ann, 22), (bob, 21), (cem, 20)):
                dealer.play(player, totals=[total], at=before.isoformat())
            for player, total in ((cem, 25), (dan, 12)):
                dealer.play(player, totals=[total], at=midnight.isoformat())

    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        thread.submit(deal).result()
    site = new_site("--redis-url", redis_url)
    site.settle()
    return site, before.date().isoformat()


def test_a_date_shows_the_board_as_it_stood_and_the_wall_who_has_risen_since(club, open_tab):
    site, yesterday = club
    tab = open_tab("/#/boards?rules=general&period=all-time", url=site.url)
    names, date = tab.page.locator(".board tbody th"), tab.field("As it stood on")
    now, then = ["Cem", "Ann", "Bob", "Dan"], ["Ann", "Bob", "Cem"]
    expect(names).to_have_text(now)
    date.press_sequentially("12")
    tab.page.get_by_role("heading", level=1).click()
    tab.sees("Complete the date")
    date.fill(yesterday)
    expect(names).to_have_text(then)
    expect(tab.page.locator("caption")).to_contain_text("at the end of")
    expect(tab.page.locator("main .live")).to_have_count(0)
    assert tab.violations() == []
    tab.page.reload()
    expect(names).to_have_text(then)
    expect(date).to_have_value(yesterday)
    date.fill("2020-01-01")
    tab.sees("Nobody had filled a card by then.")
    date.fill("")
    expect(names).to_have_text(now)
    tab.field("Board").select_option("wins")
    expect(date).to_be_hidden()

    for language, risen, new in (("en", "up 2 places today", "new"), ("bg", "с 2 места", "ново")):
        wall = open_tab(f"/dashboard?period=all-time&lang={language}", url=site.url, **WALL)
        marks = wall.page.locator("[data-board='general/all-time'] .rise")
        expect(marks.first).to_contain_text(f"▲2{risen}")
        assert marks.all_text_contents()[1:] == ["", "", new]
    assert wall.violations() == []
