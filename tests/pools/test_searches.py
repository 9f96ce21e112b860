"""Searches and clocks on a running site. Each test has a pool of its own."""

import time
from concurrent.futures import ThreadPoolExecutor

from fivefold import times
from fivefold.features.pools import history
from fivefold.features.pools.events import Pool
from fivefold_ops.embedded.folder import Folder
from tests.support.games import Dealer
from tests.support.players import ok, refused
from tests.support.processes import fivefold_json, frozen
from tests.support.waiting import until


def search(player, rules, pace):
    return ok(player.put("/v1/me/search", json={"rules": rules, "turn_seconds": pace}))


def match_of(player):
    return until(lambda: player.read("/v1/me/search")["game"], what="a match")


def test_two_who_search_get_one_started_duel_until_it_ends(guest, visitor):
    ann, bob = guest(), guest()
    assert ann.read("/v1/me/search")["status"] == "idle"
    assert search(ann, " General ", 30)["status"] == "waiting"
    assert {"rules": "general", "turn_seconds": 30, "waiting": 1} in ann.read("/v1/pools")["items"]
    with ThreadPoolExecutor() as tabs:
        list(tabs.map(lambda one: search(one, "general", 30), [ann, bob] * 4))
    game = ann.read(f"/v1/games/{match_of(ann)}")
    assert (match_of(bob), game["status"], game["auto_claim"]) == (game["id"], "playing", True)
    assert game["turn"]["claims_at"] >= game["turn"]["deadline"]
    until(lambda: game["id"] in [one["id"] for one in visitor.read("/v1/games")["items"]])
    assert [ok(bob.delete("/v1/me/search"))["game"] for _ in range(2)] == [game["id"]] * 2
    assert bob.read("/v1/me/search")["status"] == "idle"
    bob.do("forfeit", game)
    assert ann.read("/v1/me/search")["status"] == "idle"
    assert len(until(lambda: ann.read("/v1/me/games")["items"])) == 1
    assert refused(ann.put("/v1/me/search", json={"rules": "general", "turn_seconds": 5}))[0] == 400


def test_blocked_and_banned_players_are_passed_over(guest, site):
    ann, blocked, banned, bob = (guest() for _ in range(4))
    search(banned, "yahtzee", 86_400)
    fivefold_json("player", "ban", banned.id, *site.store)
    ok(ann.put(f"/v1/me/blocks/{blocked.id}"))
    ok(bob.put(f"/v1/me/blocks/{blocked.id}"))
    for player in (blocked, ann, bob):
        search(player, "yahtzee", 86_400)
    assert match_of(ann) == match_of(bob)
    assert blocked.read("/v1/me/search")["status"] == "waiting"
    assert ok(blocked.delete("/v1/me/search"))["status"] == "idle"


def test_the_first_throw_goes_to_either(guest):
    ann, bob, firsts = guest(), guest(), set()
    for _ in range(40):
        search(ann, "yahtzee", 120)
        search(bob, "yahtzee", 120)
        firsts.add(ann.do("forfeit", {"id": match_of(ann)})["seats"][0]["player"])
        if len(firsts) == 2:
            break
    assert firsts == {ann.id, bob.id}


def test_a_late_turn_is_claimed_by_the_server(guest):
    ann, bob = guest(), guest()
    assert refused(ann.try_to_challenge(bob, auto_claim=True))[0] == 400
    game = bob.do("accept", ann.challenge(bob, turn_seconds=1, auto_claim=True))
    with ann.watch(f"/v1/games/{game['id']}/stream") as stream:
        *_, (_, claim), (_, end) = stream
    assert (claim["player"], claim["claimed_by"], end["type"]) == (ann.id, bob.id, "GameFinished")
    assert claim["at"] > game["turn"]["claims_at"]


def test_an_outage_costs_no_turn_and_a_restore_keeps_clocks_and_searches(run, guest, tmp_path):
    up, store = run("up", "--bots", "off"), ("--data", tmp_path / "data")
    ann, bob, gone, patient = (guest(up.url) for _ in range(4))
    game = bob.do("accept", ann.challenge(bob, turn_seconds=3, auto_claim=True))
    with frozen(up.children()["gateway"]):
        until(lambda: time.time() * 1000 > times.from_text(game["turn"]["claims_at"]) + 500)
    later = until(lambda: (reply := ann.try_to("roll", game)).status_code < 500 and ok(reply))
    assert later["turn"]["claims_at"] > game["turn"]["claims_at"]
    ann.do("forfeit", game)

    search(gone, "general", 30)
    search(patient, "general", 86_400)
    with Dealer(Folder(tmp_path / "data").url()) as dealer:
        key = history.waiting_key(Pool("general", 30))
        lapses_in = float(dealer.ask("ZSCORE", key, gone.id)) - dealer.store.clock.now()
        assert 0 < lapses_in <= 20_100
        dealer.ask("ZADD", key, 1, gone.id)
        until(lambda: not dealer.ask("ZCARD", key), what="the search to lapse")
    assert gone.read("/v1/me/search")["status"] == "idle"

    game = bob.do("accept", ann.challenge(bob, turn_seconds=60, auto_claim=True))
    fivefold_json("backup", tmp_path / "backup", *store)
    fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "new")
    assert fivefold_json("audit", "--data", tmp_path / "new")["ok"]
    assert fivefold_json("status", "--data", tmp_path / "new")["pools"]["open"] == 1
