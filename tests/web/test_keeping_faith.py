"""The site takes only what was entered, shows what the server holds, and says why it refuses."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.games import Dealer
from tests.support.mailbox import Mailbox
from tests.support.operators import Operator
from tests.support.players import PASSWORD, ok
from tests.support.tables import solver_for
from tests.support.waiting import until
from tests.web.tab import PHONE

pytestmark = pytest.mark.slow

SHOW = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def ended_duel(ann, bob):
    game = bob.do("accept", ann.challenge(bob))
    return bob.do("forfeit", game)


def search_becomes(player, status):
    until(lambda: player.read("/v1/me/search")["status"] == status, what=f"a {status} search")


def searching_tab(open_tab, player, pace=30, **options):
    tab = open_tab(f"/#/search?rules=yahtzee&pace={pace}", player, **options)
    tab.button("Find an opponent").click()
    tab.sees("Looking for an opponent")
    return tab


def test_organise_keeps_its_choices_and_refuses_half_a_start(open_tab, guest):
    host = guest().register()
    tab = open_tab("/#/organise", host)
    tab.field("Name of the tournament").fill("Winter cup")
    tab.page.get_by_role("radio", name="Swiss").check()
    tab.page.locator("[value=yahtzee]").check()
    tab.field("Rounds").fill("4")
    tab.field("Time for a turn").select_option("300")
    tab.field("Start").press_sequentially("0101")
    tab.button("Български").click()
    tab.sees("Име на турнира")
    tab.button("English").click()
    expect(tab.field("Rounds")).to_have_value("4")
    tab.button("Create the tournament").click()
    expect(tab.field("Start")).to_have_accessible_description(re.compile("Complete the date"))
    tab.field("Start").fill("2099-01-01T10:00")
    tab.field("Start").fill("")
    tab.button("Create the tournament").click()
    tab.sees("Nobody has joined yet.")
    made = host.read(f"/v1/tournaments/{tab.page.url.rsplit('/', 1)[1]}")
    assert (made["format"], made["rules"], made["turn_seconds"]) == ("swiss", "yahtzee", 300)


def test_signing_in_carries_no_password_to_the_next_page(open_tab, guest):
    tab = open_tab("/#/account")
    tab.sign_in(guest().register().email)
    expect(tab.field("New password")).to_be_empty()
    expect(tab.page.get_by_role("heading", name="My account")).to_be_focused()


def test_a_search_stands_only_while_its_player_is_there(open_tab, guest):
    player = guest()
    tab = searching_tab(open_tab, player, **PHONE)
    tab.page.evaluate(SHOW, True)
    search_becomes(player, "idle")
    tab.page.evaluate(SHOW, False)
    search_becomes(player, "waiting")
    tab.page.reload()
    tab.sees("Looking for an opponent")
    search_becomes(player, "waiting")
    tab.link("Rules").click()
    search_becomes(player, "idle")

    tab = searching_tab(open_tab, player)
    tab.visit("/static/images/icon.svg")
    search_becomes(player, "idle")


def test_a_guest_who_signs_in_leaves_no_slow_search_behind(open_tab, guest):
    passer_by, owner = guest(), guest().register()
    tab = searching_tab(open_tab, passer_by, pace=86_400)
    tab.link("Sign in").click()
    tab.sign_in(owner.email)
    expect(tab.link(owner.name)).to_be_visible()
    assert passer_by.read("/v1/me/search")["status"] == "idle"


def test_a_player_who_waits_in_a_background_tab_is_matched_and_called(open_tab, guest):
    player, rival = guest(), guest()
    tab = searching_tab(open_tab, player)
    tab.page.evaluate("() => { OscillatorNode.prototype.stop = () => { window.chimed = true } }")
    with tab.page.expect_response("**/v1/me/search") as look:
        tab.page.evaluate(SHOW, True)
    assert look.value.json()["status"] == "waiting"
    ok(rival.put("/v1/me/search", json={"rules": "yahtzee", "turn_seconds": 30}))
    game = rival.read(f"/v1/games/{tab.game_id()}")
    expect(tab.page).to_have_title(re.compile("You have a game"))
    assert tab.page.evaluate("window.chimed")
    tab.page.evaluate(SHOW, False)
    expect(tab.page).to_have_title(re.compile("Yahtzee"))
    rival.do("forfeit", game)


def test_a_search_that_has_ended_says_so(open_tab, guest):
    player = guest()
    tab = searching_tab(open_tab, player)
    tab.button("Български").click()
    tab.button("Отказ").wait_for()
    ok(player.delete("/v1/me/search"))
    tab.sees("Търсенето ти приключи без игра.")


@pytest.mark.parametrize("reloads", [False, True])
def test_a_box_picked_offline_outlasts_its_page(open_tab, guest, reloads):
    player = guest()
    game = player.do("roll", player.start())
    tab = open_tab(f"/#/game/{game['id']}", player)
    tab.page.route("**/score", lambda route: route.abort())
    tab.page.locator(".option[data-key=chance]").click()
    tab.sees("No answer yet")
    if reloads:
        tab.visit("/static/images/icon.svg").page.unroute("**/score")
        tab.visit(f"/#/game/{game['id']}")
    else:
        tab.link("Boards").click()
        tab.sees("It is still being sent.")
        tab.page.unroute("**/score")
    until(lambda: "chance" in player.read(f"/v1/games/{game['id']}")["seats"][0]["card"])


def test_a_rematch_shows_at_the_table_and_a_refused_one_says_why(open_tab, guest):
    ann, bob = guest(), guest().register()
    game = ended_duel(ann, bob)
    tab = open_tab(f"/#/game/{game['id']}", ann)
    tab.sees("You won!")
    offer = bob.do("rematch", game)
    tab.sees(f"{bob.name} offers a rematch.")
    tab.button("Rematch").click()
    expect(tab.page).to_have_url(re.compile(offer["id"]))
    bob.do("forfeit", offer)
    tab.sees("You won!")
    ok(bob.put(f"/v1/me/blocks/{ann.id}"))
    tab.button("Rematch").click()
    tab.sees(f"{bob.name} does not take challenges from you.")
    ok(bob.delete("/v1/me"))
    tab.button("Rematch").click()
    tab.sees("An opponent has deleted their account")


def test_a_lifted_ban_is_no_longer_shown(site, open_tab, guest):
    player = guest().register()
    tab = open_tab("/#/games", player)
    tab.sees("No games in play.")
    with closing(Operator(site.url, site.store)) as operator:
        operator.do("ban", "players", player.id)
        tab.sees("This account is banned.")
        operator.do("unban", "players", player.id)
    tab.page.reload()
    tab.sees("Your session has ended")
    expect(tab.page.get_by_text("banned")).to_have_count(0)


def test_a_guest_finds_the_way_in_and_is_asked_about_their_duel(open_tab, guest):
    owner, rival, passer_by = guest().register(), guest().register(), guest()
    game = rival.do("accept", owner.challenge(rival))
    rival.do("accept", passer_by.challenge(rival))
    tab = open_tab(f"/#/game/{game['id']}", passer_by, **PHONE)
    expect(tab.link("Sign in")).to_be_in_viewport(ratio=1)
    tab.link("Sign in to play").click()
    tab.sign_in(owner.email)
    tab.sees(f"you have an open game against {rival.name}")
    tab.confirm("Cancel")
    assert tab.session()["player"]["id"] == passer_by.id
    tab.button("Sign in").click()
    tab.confirm("Sign in anyway")
    expect(tab.headline).to_have_text("Your turn")
    tab.visit("/#/register").sees(f"are signed in as {owner.name}")
    expect(tab.button("Create my account")).to_have_count(0)


def test_back_after_registering_shows_no_second_form(open_tab):
    tab = open_tab("/#/boards").visit("/#/register")
    tab.register("Back again", "back.again@example.com")
    tab.sees("Welcome, Back again!")
    tab.page.go_back()
    expect(tab.page.get_by_role("heading", name="Boards")).to_be_visible()


def test_signing_out_works_offline_and_reaches_the_server_later(open_tab, guest):
    player = guest().register()
    tab = open_tab("/#/account", player)
    tab.sees("Change your name")
    tab.page.route("**/v1/**", lambda route: route.abort())
    tab.button("Sign out").click()
    expect(tab.link("Sign in")).to_be_visible()
    assert ok(player.get("/v1/me"))
    tab.page.unroute("**/v1/**")
    tab.page.reload()
    until(lambda: player.get("/v1/me").status_code == 401)


def test_the_account_page_follows_what_mailed_links_do(new_site, open_tab, guest):
    with Mailbox() as mailbox:
        player = guest(new_site(*mailbox.flags).url).register()
        code = mailbox.code(player.email, "confirm")
        ok(player.post("/v1/email-confirmations/confirm", json={"code": code}))
        tab = open_tab("/#/account", player)
        box = tab.page.get_by_role("checkbox", name="Reminders by e-mail")
        box.check()
        tab.sees("Reminders are on.")
        ok(player.delete("/v1/me/reminders"))
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
        expect(box).not_to_be_checked()

        current = {"current_password": PASSWORD}
        ok(player.put("/v1/me/email", json=current | {"email": "new@example.com"}))
        link = mailbox.link("new@example.com", "confirm")
        ok(player.put("/v1/me/password", json=current | {"password": "a full house"}))
        tab.visit(link).button("Confirm my address").click()
        tab.sees("because a new password has been set")


def test_a_hint_offline_blames_the_network_and_leaves_the_card_in_sight(open_tab, guest):
    solver_for("general")
    player = guest()
    game = player.do("roll", player.start(practice=True))
    tab = open_tab(f"/#/game/{game['id']}", player, **PHONE)
    tab.page.route("**/hint*", lambda route: route.abort())
    tab.button("Hint").click()
    expect(tab.page.locator(".hint")).to_have_text("No answer yet. Trying again…")
    tab.page.unroute("**/hint*")
    expect(tab.page.locator(".hint li")).to_have_count(3)
    assert tab.page.locator(".tray").bounding_box()["height"] < PHONE["viewport"]["height"] / 3


def test_a_phone_shows_names_and_filters_whole_and_one_banner(open_tab, guest):
    ann, bob = guest().register("Константинополска"), guest().register("Wolfeschlegelsteinhausen")
    games = [bob.do("accept", ann.challenge(bob, turn_seconds=3600)) for _ in range(3)]
    tab = open_tab("/#/rules", ann, **PHONE)
    expect(tab.page.locator("#alerts p")).to_have_text(["3 of your games have begun. See them×"])
    tab.link("Yahtzee").scroll_into_view_if_needed()
    place = tab.page.evaluate("scrollY")
    tab.link("Yahtzee").click()
    tab.sees("13 boxes, 3 throws, bonuses")
    assert tab.page.evaluate("scrollY") == place > 0

    tab.visit(f"/#/game/{games[0]['id']}")
    for player in (ann, bob):
        name = tab.page.locator(".scorecard").get_by_role("link", name=player.name)
        expect(name).to_be_in_viewport(ratio=1)
        assert name.bounding_box()["height"] < 25

    tab.button("Български").click()
    filters = tab.visit("/#/boards").page.locator(".filters select")
    expect(filters).to_have_count(3)
    assert filters.evaluate_all(
        """all => all.every((select) => {
            const given = select.offsetWidth;
            select.style.width = "max-content";
            return select.offsetWidth <= given + 1;
        })"""
    )


def deal_a_long_board(url):
    with Dealer(url) as dealer:
        for number in range(126):
            at = f"2020-02-10T{number // 60:02}:{number % 60:02}:00Z"
            dealer.play(dealer.player(f"Veteran {number + 1}"), totals=[20], at=at)


def test_show_more_goes_on_from_the_last_row_seen(new_site, redis_url, open_tab):
    # The dealer's event loop cannot share a thread with Playwright's.
    with ThreadPoolExecutor() as thread:
        thread.submit(deal_a_long_board, redis_url).result()
    site = new_site("--redis-url", redis_url)
    site.settle()
    tab = open_tab("/#/boards?rules=general&period=2020-02&rows=100", url=site.url, **PHONE)
    tab.button("Show more").click()
    expect(tab.link("Veteran 125")).to_be_attached()
    for name in ("Veteran 100", "Veteran 101"):
        expect(tab.link(name)).to_be_in_viewport()


def test_a_winner_reaches_their_next_game_with_time_to_throw(site, open_tab, guest):
    host, others = guest().register(), [guest() for _ in range(3)]
    terms = {"name": "Blitz", "rules": "general", "format": "knockout", "turn_seconds": 30}
    cup = ok(host.send_command("/v1/tournaments", **terms))["id"]
    path, players = f"/v1/tournaments/{cup}", {one.id: one for one in (host, *others)}
    for player in players.values():
        ok(player.post(f"{path}/join"))
    tab = open_tab(f"/#/tournament/{cup}", host)
    tab.button("Start now").click()
    expect(tab.table).to_have_attribute("data-status", "playing")
    site.settle()
    for pairing in host.read(path)["rounds"][0]:
        game = host.read(f"/v1/games/{pairing['game']}")
        for _ in game["seats"]:
            game = players[game["turn"]["player"]].play_turn(game)
        loser = next(seat["player"] for seat in game["seats"] if seat["player"] != host.id)
        players[loser].do("forfeit", game)
    site.settle()
    [final] = host.read(path)["rounds"][1]
    expect(tab.page).to_have_url(re.compile(final["game"]))
    game = host.read(f"/v1/games/{final['game']}")
    if game["turn"]["player"] != host.id:
        players[game["turn"]["player"]].play_turn(game)
    tab.roll()
    tab.sees("2 throws left")
    host.do("forfeit", game)
