import pytest
from playwright.sync_api import expect

from tests.support.players import play_out
from tests.support.tables import solver_for


@pytest.fixture(autouse=True)
def tables():
    solver_for("general")


@pytest.mark.slow
def test_a_bot_accepts_and_takes_its_turn(open_tab):
    tab = open_tab()
    tab.link("Pick an opponent").click()
    tab.page.get_by_role("radio", name="Casual bot").check()
    tab.button("Start the game").click()
    tab.play_turn()

    expect(tab.headline).to_have_text("Casual bot to play")
    expect(tab.page.locator(".scorecard td:nth-child(3) .filled")).to_have_count(1)
    expect(tab.headline).to_have_text("Your turn")
    expect(tab.button("Hint")).to_be_hidden()


def test_practice_gives_a_hint_that_lasts_until_the_next_throw(open_tab, guest):
    player = guest()
    tab = open_tab("/#/play", player)
    tab.page.get_by_role("checkbox", name="Practice").check()
    tab.button("Start the game").click()
    tab.roll()
    best = player.read(f"/v1/games/{tab.game_id()}/hint")["moves"][0]

    tab.button("Hint").click()

    advice = tab.page.locator(".hint li").first
    expect(advice).to_contain_text(f"{best['expected']:.1f}")
    faces = ", ".join(sorted(str(tab.faces()[position]) for position in best.get("hold", [])))
    words = "Score" if "box" in best else f"Hold {faces}" if faces else "Roll all five"
    expect(advice).to_contain_text(words)
    tab.roll()
    expect(tab.page.locator(".hint")).to_be_empty()


@pytest.mark.slow
def test_the_review_waits_while_the_coach_gets_ready(open_tab, guest):
    player = guest()
    game = player.do("forfeit", player.do("roll", player.start()))["id"]
    tab = open_tab("/docs", player)
    problem = {"code": "unavailable", "detail": "The coach is not ready."}
    not_ready = {"status": 503, "headers": {"Retry-After": "1"}, "json": problem}
    tab.page.route("**/analysis", lambda route: route.fulfill(**not_ready))
    tab.visit(f"/#/review/{game}").sees("The coach is getting ready")

    tab.page.unroute("**/analysis")

    tab.sees("This card was not finished")
    tab.sees("No decision cost any points")


def test_the_review_shows_the_curve_and_the_three_costliest_decisions(open_tab, guest):
    player = guest()
    game = play_out(player.start(), player)["id"]
    [seat] = player.read(f"/v1/games/{game}/analysis")["seats"]
    costliest = sorted(seat["decisions"], key=lambda decision: -decision["cost"])[:3]
    tab = open_tab(f"/#/game/{game}", player)

    tab.link("Review").click()

    costs = [f"−{decision['cost']:.1f}" for decision in costliest]
    expect(tab.page.locator(".decision b")).to_have_text(costs)
    expect(tab.page.locator("[data-figure=par]")).to_contain_text(f"{seat['par']:.1f}")
    points = tab.page.locator(".chart polyline").get_attribute("points").split()
    assert len(points) == len(seat["curve"])
    tab.link("See it in the replay").first.click()
    expect(tab.page.locator(".caption")).to_contain_text(
        f"rolled {', '.join(map(str, costliest[0]['dice']))}."
    )
