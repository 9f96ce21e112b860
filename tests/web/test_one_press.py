"""One press is one action."""

import pytest
from playwright.sync_api import expect

from tests.support.waiting import until
from tests.web.tab import PHONE

pytestmark = pytest.mark.slow


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def stop_time(tab):
    """The page's timers then move only when told, however slow this machine is."""
    tab.page.clock.install(time=0)
    tab.page.reload()
    expect(tab.headline).to_be_visible()
    tab.page.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 60)


def throws(player, game):
    return player.read(f"/v1/games/{game['id']}")["turn"]["throws"]


def test_a_double_click_tap_or_key_throws_once(open_tab, guest):
    player = guest()
    game = player.start()
    tab = open_tab(f"/#/game/{game['id']}", player, has_touch=True)
    stop_time(tab)
    page, roll = tab.page, centre(tab.page.locator(".roll"))
    presses = (lambda: page.mouse.click(*roll), lambda: page.touchscreen.tap(*roll))
    for count, press in enumerate((*presses, lambda: page.keyboard.press("r")), 1):
        press()
        tab.settle()
        page.clock.run_for(250)
        press()
        tab.settle()
        assert throws(player, game) == count
        page.clock.run_for(500)


def test_a_slow_double_click_and_a_held_enter_throw_once(open_tab, guest):
    player = guest()
    game = player.start()
    tab = open_tab(f"/#/game/{game['id']}", player)
    ready = tab.page.locator("html:not([data-resting]) .roll[aria-disabled=false]")
    tab.roll()
    ready.wait_for()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    ready.focus()
    for _ in range(3):
        tab.page.keyboard.down("Enter")
        tab.settle()
        ready.wait_for()
    assert throws(player, game) == 2


def test_the_second_tap_misses_the_button_that_the_first_brought(open_tab, guest):
    host, player, third = guest(), guest(), guest()
    table = host.challenge(player, third)
    tab = open_tab(f"/#/game/{table['id']}", player, **PHONE)
    stop_time(tab)
    tab.page.touchscreen.tap(*centre(tab.button("Accept")))
    expect(tab.button("Call it off")).to_be_visible()
    tab.page.touchscreen.tap(*centre(tab.button("Call it off")))
    tab.settle()
    assert player.read(f"/v1/games/{table['id']}")["status"] == "challenged"

    game = player.do("roll", player.start())
    tab.page.clock.run_for(500)
    tab.visit(f"/#/game/{game['id']}").page.locator(".option.zero").first.tap()
    tab.page.touchscreen.tap(*centre(tab.button("Cross off")))
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    assert player.read(f"/v1/games/{game['id']}") == game


def test_an_old_question_goes_and_a_confirmed_give_up_waits_its_turn(open_tab, guest):
    player = guest()
    game = player.do("roll", player.start())
    tab = open_tab(f"/#/game/{game['id']}", player)
    tab.page.locator(".option.zero").first.click()
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    player.play_turn(game)
    expect(tab.page.get_by_role("dialog")).to_have_count(0)

    held = []
    tab.page.route("**/roll", lambda route: held.append(route))
    tab.press_roll()
    tab.button("Give up").click()
    tab.confirm("Give up")
    tab.sees("No answer yet")
    held[-1].continue_()
    expect(tab.headline).to_have_text("Given up")


def test_a_confirmed_give_up_outlasts_its_page(open_tab, guest):
    player = guest()
    game = player.start()["id"]
    tab = open_tab(f"/#/game/{game}", player)
    tab.page.route("**/roll", lambda route: route.abort())
    tab.press_roll()
    tab.button("Give up").click()
    tab.confirm("Give up")
    with tab.page.expect_response("**/forfeit"):
        tab.link("Boards").click()
    assert player.read(f"/v1/games/{game}")["status"] == "finished"


def test_two_rematch_presses_at_once_make_one_game(site, open_tab, guest):
    ann, bob = guest(), guest()
    game = ann.do("forfeit", bob.do("accept", ann.challenge(bob)))
    tabs, held = [open_tab(f"/#/game/{game['id']}", one) for one in (ann, bob)], []
    for tab in tabs:
        tab.page.route("**/rematch", lambda route: held.append(route))
        with tab.page.expect_request("**/rematch"):
            tab.button("Rematch").click()
    until(lambda: tabs[0].page.evaluate("true") and len(held) == 2)
    for route in held:
        route.continue_()
    for tab in tabs:
        expect(tab.table).to_have_attribute("data-status", "playing")
    assert tabs[0].game_id() == tabs[1].game_id()
    site.settle()
    assert len(ann.read("/v1/me/games", status="active")["items"]) == 1
