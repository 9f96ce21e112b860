import hashlib
import hmac

import pytest
from playwright.sync_api import expect

from tests.support.players import Player, play_out


@pytest.fixture(scope="module")
def finished(site):
    """A table of three with holds, a reseeding, and a forfeit while dice were held."""
    players = first, second, third = [Player(site.url) for _ in range(3)]
    game = first.challenge(second, third, rules="yahtzee", turn_seconds=3600)
    second.do("accept", game)
    third.do("accept", game)
    first.do("roll", game, entropy="00ff")
    first.play_turn(first.do("roll", game, hold=[0, 2]))
    assert site.command("reseed").returncode == 0
    second.do("roll", game)
    second.do("hold", game, positions=[1, 3])
    game = play_out(second.do("forfeit", game), *players)
    for player in players:
        player.close()
    return game["id"]


@pytest.mark.slow
def test_the_browser_hashes_as_python_does(open_tab):
    lengths = [*range(130), 1000]
    found = open_tab("/docs").page.evaluate(
        """async lengths => {
            const { sha256, hmac } = await import("/static/client/sha256.js");
            return lengths.map(length => {
                const bytes = Uint8Array.from({ length }, (_, place) => place * 7);
                return [[...sha256(bytes)], [...hmac(bytes, bytes)]];
            });
        }""",
        lengths,
    )
    messages = [bytes(place * 7 % 256 for place in range(length)) for length in lengths]
    assert found == [
        [list(hashlib.sha256(each).digest()), list(hmac.digest(each, each, "sha256"))]
        for each in messages
    ]


@pytest.mark.slow
def test_the_browser_folds_events_as_the_server_does(open_tab, visitor, finished):
    events = visitor.events(finished)
    [rules] = [rules for rules in visitor.read("/v1/rules")["items"] if rules["id"] == "yahtzee"]
    folded = open_tab("/docs").page.evaluate(
        "async args => (await import('/static/js/table/evolve.js')).history(...args)",
        [events, rules],
    )
    served = [visitor.read(f"/v1/games/{finished}", at=event["version"]) for event in events]
    for game in served:
        # The events do not say these.
        del game["origin"], game["rated"]
        if game["turn"]:
            game["turn"]["options"] = {}
    # Between the last box and GameFinished the turn is nobody's.
    served[-2]["turn"] = None
    assert folded == served


def test_a_replay_slides_through_the_game_and_checks_its_dice(open_tab, visitor, finished):
    events = visitor.events(finished)
    rolls = [event for event in events if event["type"] == "DiceRolled"]
    tab = open_tab(f"/#/replay/{finished}")
    tab.sees(f"All {len(rolls)} throws match the seed")
    tab.sees("only that the history is consistent")
    tab.sees("The operator changed the seed")

    for roll in (rolls[-1], rolls[5]):
        tab.page.get_by_role("slider").fill(str(roll["version"]))
        seats = visitor.read(f"/v1/games/{finished}", at=roll["version"])["seats"]
        expect(tab.totals()).to_have_text([str(seat["total"]) for seat in seats])
        shown = tab.page.get_by_role("img", name=f"Dice: {', '.join(map(str, roll['dice']))}")
        expect(shown).to_be_visible()


@pytest.mark.parametrize(
    ("kind", "change", "complaint"),
    [
        ("DiceRolled", lambda e: {"dice": [d % 6 + 1 for d in e["dice"]]}, "dice do not follow"),
        ("GameFinished", lambda e: {"seed": "00" * 32}, "not the one committed to"),
        ("BoxScored", lambda e: {"points": e["points"] + 1}, "digest does not match"),
    ],
    ids=["dice", "seed", "points"],
)
@pytest.mark.slow
def test_an_altered_history_fails_the_check(open_tab, visitor, finished, kind, change, complaint):
    events = visitor.events(finished)
    event = next(event for event in events if event["type"] == kind)
    event.update(change(event))
    tab = open_tab("/docs")
    tab.page.route("**/events", lambda route: route.fulfill(json={"items": events}))
    tab.visit(f"/#/replay/{finished}").sees("does not pass the check")
    tab.sees(complaint)


@pytest.mark.slow
def test_a_roll_that_does_not_echo_its_entropy_raises_the_alarm(open_tab, guest):
    player = guest()
    tab = open_tab(f"/#/game/{player.start()['id']}", player)

    def swap_entropy(route):
        route.continue_(post_data=route.request.post_data_json | {"entropy": "ab"})

    tab.roll()
    expect(tab.page.get_by_role("log")).to_contain_text("rolled")
    expect(tab.table.locator(".heading [role=alert]")).to_be_empty()
    tab.page.route("**/roll", swap_entropy)
    tab.roll()
    tab.sees("Step 3: the server's history differs from what this browser sent")
