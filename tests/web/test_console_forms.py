"""The console acts only on what was entered, names its target, and tells the true outcome."""

import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.operators import Operator
from tests.support.players import ok
from tests.support.receiver import Receiver

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def operator(site):
    with closing(Operator(site.url, site.store)) as admin:
        yield admin


@pytest.fixture
def console(open_tab, operator):
    def open_at(page):
        tab = open_tab(f"/console#/{page}", url=operator.url, timezone_id="Europe/Sofia")
        tab.field("Operator's token").fill(operator.token)
        tab.button("Sign in").click()
        return tab

    return open_at


def blames(tab, label, words):
    expect(tab.field(label)).to_have_accessible_description(re.compile(words))


def test_half_a_date_voids_nothing(site, console, guest):
    player = guest().register()
    game = player.do("forfeit", player.do("roll", player.start()))
    site.settle()
    tab = console(f"player/{player.id}")
    tab.button("Void their games").click()
    tab.sees(f"Void their games: {player.name}")
    tab.sees("Games that this will touch: 1.")
    tab.field("Reason").fill("Picked dice")
    tab.field("First day").press_sequentially("1201")
    tab.confirm("Void their games")
    blames(tab, "First day", "Complete the date")
    tab.field("First day").fill("0026-01-12")
    tab.confirm("Void their games")
    blames(tab, "First day", "four digits")
    tab.field("First day").fill("2020-02-12")
    tab.field("Last day").fill("2020-01-12")
    tab.confirm("Void their games")
    blames(tab, "Last day", "before the first")
    tab.field("Last day").fill("2020-03-12")
    tab.sees("Games that this will touch: 0.")
    assert not player.read(f"/v1/games/{game['id']}").get("voided")


def test_a_ban_of_24_hours_keeps_its_end_when_its_reason_changes(console, operator, guest):
    player = guest().register()
    tab = console(f"player/{player.id}")
    tab.button("Ban").click()
    tab.field("Banned until").fill("2020-01-01T10:00")
    tab.field("Reason").fill("Rude nmae")
    tab.confirm("Ban")
    blames(tab, "Banned until", "in the future")
    tab.button("24 hours").click()
    tab.confirm("Ban")
    tab.sees("Done, and recorded.")
    until = operator.read(f"/v1/admin/players/{player.id}")["ban"]["until"]
    left = datetime.fromisoformat(until) - datetime.now(UTC)
    assert timedelta(hours=23) < left <= timedelta(hours=24)

    tab.button("Change the ban").click()
    expect(tab.field("Reason")).to_have_value("Rude nmae")
    tab.field("Reason").fill("Rude name")
    tab.confirm("Change the ban")
    tab.sees("The reason: Rude name")
    assert operator.read(f"/v1/admin/players/{player.id}")["ban"]["until"] == until


def test_a_refusal_stands_at_its_field_and_no_change_is_not_called_recorded(console, guest):
    player = guest().register()
    tab = console(f"player/{player.id}")
    tab.button("Rename").click()
    tab.field("Reason").fill("x" * 501)
    tab.confirm("Rename")
    blames(tab, "Reason", "1 to 500")
    tab.field("Reason").fill("Asked for it")
    tab.field("Name").fill("a@b")
    tab.confirm("Rename")
    blames(tab, "Name", "without @")
    tab.field("Name").fill(player.name)
    tab.confirm("Rename")
    tab.sees("nothing was recorded")


def test_a_refusal_is_told_though_its_dialog_was_closed_meanwhile(console, guest):
    tab, held = console(f"player/{guest().register().id}"), []
    tab.page.route("**/rename", lambda route: held.append(route))
    tab.button("Rename").click()
    tab.field("Reason").fill("Asked for it")
    tab.field("Name").fill(guest().register().name)
    with tab.page.expect_request("**/rename"):
        tab.confirm("Rename")
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    held[0].continue_()
    tab.sees("That name is taken")


def test_a_reversed_period_leaves_the_search_form(console):
    tab = console("find?day=2020-02-10&last=2020-02-01")
    tab.sees("The last day is before the first.")
    tab.button("Search").click()
    blames(tab, "Last day", "before the first")


def test_a_players_page_has_their_reports_and_the_queue_lists_closed_ones(console, guest):
    player, reporter = guest().register(), guest()
    for about, text in ((player, "Rude name"), (guest(), "Somebody else")):
        ok(reporter.post("/v1/reports", json={"player": about.id, "kind": "name", "text": text}))
    tab = console(f"player/{player.id}")
    expect(tab.page.locator(".as-typed")).to_have_text(["Rude name"])
    tab.button("Close the report").click()
    tab.field("Reason").fill("It is fine")
    tab.confirm("Close the report")
    expect(tab.page.locator(".row")).to_contain_text("closed")
    tab.link("Reports").click()
    tab.sees("Somebody else")
    expect(tab.link(player.name)).to_have_count(0)
    tab.link("Closed").click()
    expect(tab.link(player.name)).to_be_visible()
    assert tab.violations() == []
    tab.link("Record").click()
    tab.sees(f"A report about {player.name}")


def test_the_record_names_a_tournament(console, operator, guest):
    terms = {"name": "Spring cup", "rules": "general", "format": "swiss", "turn_seconds": 60}
    cup = ok(guest().register().send_command("/v1/tournaments", **terms))
    operator.do("rename", "tournaments", cup["id"], name="Summer cup")
    expect(console("record").link("Summer cup")).to_be_visible()


def test_a_test_that_fails_says_so_and_the_record_names_its_webhook(site, console):
    with Receiver(site.store) as receiver:
        receiver.status = 500
        tab = console("deliveries")
        tab.button("Send a test").click()
        tab.sees("The test failed:")
        tab.link("Record").click()
        expect(tab.link(receiver.url)).to_be_visible()
