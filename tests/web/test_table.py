import re

import pytest
from playwright.sync_api import expect

from tests.support.players import ok
from tests.web.tab import LAN_HOST, PHONE


@pytest.mark.slow
def test_a_visitor_plays_a_solo_game_to_the_end_on_plain_http(open_tab, site, visitor):
    tab = open_tab(url=site.url.replace("127.0.0.1", LAN_HOST), **PHONE)
    assert tab.page.evaluate("[typeof crypto.subtle, isSecureContext]") == ["undefined", False]
    tab.button("Play General").click()
    game = tab.game_id()
    for _ in range(13):
        tab.play_turn()
    tab.roll()
    tab.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    tab.page.locator(".option").dispatch_event("click")
    if tab.page.get_by_role("dialog").count():
        tab.confirm("Cross off")

    expect(tab.headline).to_have_text("Card complete")
    expect(tab.headline).to_be_in_viewport()
    [seat] = visitor.read(f"/v1/games/{game}")["seats"]
    expect(tab.totals()).to_have_text([str(seat["total"])])
    tab.sees("All 14 throws match the seed")
    tab.sees("This browser made 14 of them")
    entropy = {event["entropy"] for event in visitor.events(game) if "entropy" in event}
    assert len(entropy) == 14
    assert all(re.fullmatch("[0-9a-f]{32}", each) for each in entropy)

    tab.button("Play again").click()
    expect(tab.headline).to_have_text("Your turn")
    assert tab.game_id() != game


@pytest.mark.slow
def test_two_browsers_play_a_duel_to_the_end_and_agree_on_a_rematch(open_tab, guest, visitor):
    first, second = guest().register(), guest().register()
    home, away = open_tab("/#/play?against=players", first), open_tab("/#/games", second)
    home.page.get_by_role("radio", name="Yahtzee (official)").check()
    home.field("Find a player by name").fill(second.name.upper())
    home.button(f"Invite {second.name}").click()
    home.button("Challenge").click()
    expect(home.headline).to_have_text(f"Waiting for {second.name}")
    away.page.get_by_role("link", name="You are challenged").click()
    away.button("Accept").click()

    for _ in range(13):
        home.play_turn()
        away.play_turn()

    for tab in (home, away):
        expect(tab.table).to_have_attribute("data-status", "finished")
    game = home.game_id()
    seats = visitor.read(f"/v1/games/{game}")["seats"]
    for tab, seat, other in ((home, seats[0], second), (away, seats[1], first)):
        expect(tab.totals()).to_have_text([str(each["total"]) for each in seats])
        words = {"win": "You won!", "loss": f"{other.name} won", "tie": " tie"}[seat["result"]]
        expect(tab.headline).to_contain_text(words)
        tab.sees("This browser made 13 of them")

    home.button("Rematch").click()
    away.sees(f"{first.name} challenged you")
    expect(away.page.locator("#games-count .badge")).to_have_text("1")
    away.button("Rematch").click()
    expect(home.headline).to_have_text("Your turn")
    expect(away.headline).to_have_text(f"{first.name} to play")
    assert home.game_id() == away.game_id() != game


@pytest.mark.slow
def test_open_boxes_show_what_they_would_give(open_tab, guest):
    player = guest()
    game = player.start("yahtzee")
    tab = open_tab(f"/#/game/{game['id']}", player)
    expect(tab.headline).to_have_text("Your turn")

    # Thrown elsewhere, as from the player's other device.
    turn = player.do("roll", game)["turn"]

    expect(tab.page.locator(".option")).to_have_text([str(n) for n in turn["options"].values()])
    assert tab.faces() == turn["dice"]


@pytest.mark.slow
def test_the_card_shows_the_way_to_the_bonus_and_both_bonuses(open_tab, guest):
    game = guest().start("yahtzee")
    [seat] = game["seats"]
    game["seats"] = [
        seat | {"upper_total": 62, "total": 62},
        seat | {"upper_total": 63, "upper_bonus": 35, "extra_bonus": 100, "total": 248},
    ]
    tab = open_tab("/docs")
    # Nobody can pick the dice, so the page is given the game.
    tab.page.route(f"**/v1/games/{game['id']}", lambda route: route.fulfill(json=game))
    tab.visit(f"/#/game/{game['id']}")

    expect(tab.page.locator("[data-row=bonus] td")).to_have_text(["62 / 63", "+35"])
    expect(tab.page.locator("[data-row=extra] td")).to_have_text(["", "+100"])
    expect(tab.totals()).to_have_text(["62", "248"])


@pytest.mark.slow
def test_crossing_off_and_giving_up_ask_first(open_tab, guest):
    player = guest()
    game = player.do("roll", player.start())
    path = f"/v1/games/{game['id']}"
    box = next(box for box, points in game["turn"]["options"].items() if not points)
    tab = open_tab(f"/#/game/{game['id']}", player)
    row = tab.page.locator(f"[data-row={box}]")

    for ask in (row.get_by_role("button"), tab.button("Give up")):
        ask.click()
        tab.confirm("Cancel")
    tab.settle()
    assert player.read(path) == game

    row.get_by_role("button").click()
    tab.confirm("Cross off")
    expect(row).to_contain_text("crossed off")
    assert player.read(path)["seats"][0]["card"] == {box: 0}
    tab.button("Give up").click()
    tab.confirm("Give up")
    expect(tab.headline).to_have_text("Given up")


def test_a_turn_is_played_by_keyboard_and_spoken(open_tab, guest):
    player = guest()
    game = player.start()
    tab = open_tab(f"/#/game/{game['id']}", player)
    expect(tab.page.get_by_role("heading", level=1)).to_be_focused()

    for key in "r14r":
        tab.page.keyboard.press(key)
        tab.settle()
    turn = player.read(f"/v1/games/{game['id']}")["turn"]
    assert (turn["throws"], turn["held"]) == (2, [0, 3])
    log = tab.page.get_by_role("log")
    expect(log).to_contain_text(f"rolled {', '.join(map(str, turn['dice']))}.")

    for key in ["s", *["Tab"] * list(turn["options"]).index("chance"), "Enter"]:
        tab.page.keyboard.press(key)
    expect(log).to_contain_text(f"scored {sum(turn['dice'])} points in Chance.")
    expect(tab.page.locator(".roll")).to_be_focused()


def test_a_link_seats_a_stranger_who_sees_every_move_live(open_tab):
    maker = open_tab("/#/play?against=link")
    maker.button("Make the link").click()
    link = maker.field("Invitation link").input_value()
    taker = open_tab(link)
    taker.button("Accept").click()
    assert maker.game_id() == taker.game_id()

    maker.roll()
    maker.dice.nth(2).click()

    expect(taker.dice.nth(2)).to_have_attribute("aria-pressed", "true")
    assert taker.faces() == maker.faces()
    expect(taker.page.locator(".option")).to_have_count(0)
    open_tab(link).sees("This invitation has been accepted")


@pytest.mark.slow
def test_more_tabs_than_a_host_has_connections_all_stay_live(open_tab, guest):
    player, rival = guest(), guest()
    game = player.do("accept", rival.challenge(player))
    tab = open_tab(f"/#/game/{game['id']}", player)
    others = [tab.page.context.new_page() for _ in range(6)]
    for page in others:
        page.goto("/#/games")
        expect(page.locator(".row")).to_contain_text("to play")

    rival.play_turn(game)

    for page in others:
        expect(page.locator(".row")).to_contain_text("Your turn")
        expect(page).to_have_title("(1) My games · Fivefold")
    tab.page.bring_to_front()
    tab.roll()
    tab.sees("2 throws left")


def test_a_challenge_is_declined_from_the_inbox(open_tab, guest):
    challenger, invited = guest().register(), guest()
    game = challenger.challenge(invited)
    tab = open_tab("/", invited)
    tab.page.get_by_role("link", name="1 unread").click()
    expect(tab.link("Inbox")).to_be_visible()

    tab.page.locator("main").get_by_text(f"{challenger.name} challenged you to General").click()
    tab.button("Decline").click()

    expect(tab.headline).to_have_text("Declined")
    assert challenger.read(f"/v1/games/{game['id']}")["status"] == "declined"


@pytest.mark.slow
def test_a_late_opponent_is_counted_out(open_tab, guest):
    late, waiting = guest(), guest()
    game = waiting.do("accept", late.challenge(waiting, turn_seconds=1))
    tab = open_tab(f"/#/game/{game['id']}", waiting)
    tab.button("Claim on time").click()
    expect(tab.headline).to_have_text("You won!")


@pytest.mark.slow
def test_a_blocked_challenger_is_told_why(open_tab, guest):
    pest, target = guest(), guest().register()
    tab = open_tab(f"/#/player/{pest.id}", target)
    tab.button("Block challenges").click()
    expect(tab.button("Unblock")).to_be_visible()

    other = open_tab(f"/#/player/{target.id}", pest)
    other.link("Challenge").click()
    other.button("Challenge").click()
    other.sees("does not take challenges from you")

    tab.visit("/#/account").sees("Blocked players")
    tab.button("Unblock").click()
    expect(tab.button("Unblock")).to_have_count(0)
    ok(pest.try_to_challenge(target))
