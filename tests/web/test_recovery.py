import pytest
from playwright.sync_api import expect

from tests.support.players import play_out

pytestmark = pytest.mark.slow


def held(tab):
    return tab.dice.evaluate_all("all => all.map(die => die.ariaPressed === 'true')")


def test_a_turn_survives_a_reload_and_a_restart_and_the_dashboard_recovers(
    new_site, open_tab, guest
):
    server = new_site()
    player = guest(server.url)
    game = player.start()["id"]
    tab, wall = open_tab(f"/#/game/{game}", player), open_tab("/dashboard", url=server.url)
    tab.roll()
    tab.dice.nth(1).click()
    tab.dice.nth(4).click()
    tab.settle()
    faces = tab.faces()

    tab.page.reload()
    tab.sees("2 throws left")
    assert (tab.faces(), held(tab)) == (faces, [False, True, False, False, True])

    expect(wall.page.get_by_role("status")).to_have_text("Live")
    server.stop()
    tab.press_roll()
    tab.sees("No answer yet")
    tab.sees("Connection lost")
    wall.sees("Connection lost")
    server.start()

    tab.sees("1 throw left")
    turn = player.read(f"/v1/games/{game}")["turn"]
    assert (turn["throws"], turn["held"], turn["dice"]) == (2, [1, 4], tab.faces())
    assert [turn["dice"][1], turn["dice"][4]] == [faces[1], faces[4]]

    expect(tab.page.locator("#link")).to_be_empty()
    finished = play_out(player.read(f"/v1/games/{game}"), player)
    expect(tab.headline).to_have_text("Card complete")
    tab.sees("This browser made 2 of them")
    expect(wall.page.get_by_role("status")).to_have_text("Live")
    scores = wall.page.locator("[data-board='general/current'] .score")
    expect(scores).to_have_text([str(finished["seats"][0]["total"])])


@pytest.mark.parametrize("reload", [False, True], ids=["retried", "reloaded"])
def test_a_roll_whose_answer_is_lost_happens_once(open_tab, guest, reload):
    player = guest()
    game = player.start()["id"]
    tab = open_tab(f"/#/game/{game}", player)
    sent = []
    tab.page.on(
        "request",
        lambda request: (
            request.url.endswith("/roll")
            and sent.append((request.headers["idempotency-key"], request.post_data))
        ),
    )
    losing = True

    def lose_answer(route):
        answer = route.fetch()
        return route.abort() if losing else route.fulfill(response=answer)

    tab.page.route("**/roll", lose_answer)
    tab.press_roll()
    tab.sees("No answer yet")
    if reload:
        tab.page.reload()
        tab.sees("No answer yet")
    losing = False
    tab.settle()

    assert len(sent) > 1
    assert len(set(sent)) == 1
    [roll] = [event for event in player.events(game) if event["type"] == "DiceRolled"]
    assert tab.faces() == roll["dice"]


def test_the_table_follows_the_game_without_a_websocket(open_tab, guest):
    mover, watcher = guest(), guest()
    game = watcher.do("accept", mover.challenge(watcher))
    tab = open_tab("/docs", watcher)
    tab.page.route_web_socket("**/v1/ws", lambda socket: None)
    tab.visit(f"/#/game/{game['id']}").sees("to play")

    mover.play_turn(game)

    expect(tab.headline).to_have_text("Your turn")
