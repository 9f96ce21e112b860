"""The words say what happened."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.support.players import ok
from tests.support.tables import solver_for

pytestmark = pytest.mark.slow


def test_a_give_up_is_told_with_its_reason_and_names(open_tab, guest):
    ann, bob = guest().register(), guest().register()
    game = ann.play_turn(bob.do("accept", ann.challenge(bob, turn_seconds=3 * 86_400)))
    total = game["seats"][0]["total"]
    tab = open_tab(f"/#/game/{game['id']}", bob)
    expect(tab.page.locator(".clock")).to_have_text("Time left: 3 days")
    tab.sees("Counts on the boards")
    inbox = open_tab("/#/inbox", bob).page.locator(".row")
    expect(inbox).to_contain_text("Your turn")

    ann.do("forfeit", game)

    expect(tab.headline).to_have_text("You won!")
    expect(tab.page.locator(".prompt")).to_have_text(f"{ann.name} gave up.")
    expect(tab.page.locator(".scores div")).to_have_text([f"{ann.name}{total}", f"{bob.name}0"])
    tab.sees("Not among the best cards")
    result = f"{ann.name}: {total} · {bob.name}: 0 · {ann.name} gave up."
    for words in (f"against {ann.name} has ended", result, "You won!"):
        expect(inbox.first).to_contain_text(words)
    tab.visit("/#/games").sees(result)


def test_the_blocker_is_told_whose_block_it_is(open_tab, guest):
    maker, blocker = guest(), guest()
    link = ok(maker.send_command("/v1/invitations", rules="general"))
    ok(blocker.put(f"/v1/me/blocks/{maker.id}"))
    tab = open_tab(f"/#/join/{link['id']}", blocker)
    tab.button("Accept").click()
    tab.sees("You have blocked this player.")


def test_a_cross_off_is_reviewed_as_one(open_tab, guest):
    solver_for("general")
    player = guest()
    game = player.do("roll", player.start())
    box = next(box for box, points in game["turn"]["options"].items() if not points)
    player.do("forfeit", player.do("score", game, box=box, cross_off=True))
    tab = open_tab(f"/#/review/{game['id']}", player)
    expect(tab.page.locator(".decision dd").first).to_contain_text("Cross off")


def test_a_search_says_when_there_are_more_and_rivals_come_most_played_first(site, open_tab, guest):
    word = f"Z{secrets.token_hex(3)}"
    players = [guest().register(f"{word} {letter}") for letter in "abcdefghijk"]
    ann, rivals = guest(), sorted(players[:3], key=lambda player: player.id)
    for games, rival in enumerate(rivals, 1):
        for _ in range(games):
            rival.do("forfeit", rival.do("accept", ann.challenge(rival)))
    site.settle()
    assert ann.read("/v1/me")["stats"]["general"]["wins"] == 6
    first = ann.read(f"/v1/players/{ann.id}/rivals", order="games", limit=2)
    last = ann.read(f"/v1/players/{ann.id}/rivals", order="games", cursor=first["next"])
    assert ([one["wins"] for one in first["items"] + last["items"]], last["next"]) == (
        [3, 2, 1],
        None,
    )

    tab = open_tab(f"/#/player/{ann.id}")
    shown = tab.page.locator(".row[href*='player'] strong")
    expect(shown).to_have_text([rival.name for rival in reversed(rivals)])
    tab.visit("/#/boards").field("Find a player by name").fill(word)
    tab.sees("These are the first 10; there are more.")
    tab.button("More players").click()
    tab.sees("11 players found")
