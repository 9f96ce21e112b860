"""Searches and clocks on a running site."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fivefold import times
from fivefold.features.pools import history
from fivefold.features.pools.events import Pool
from tests.support.players import ok, refused
from tests.support.processes import fivefold_json, frozen
from tests.support.redis_server import connect
from tests.support.waiting import until


@pytest.fixture
def site(new_site):
    """Its time stands still, so no search lapses and no clock runs out until a test says so."""
    own = new_site()
    with own.time.stopped():
        yield own


def search(player, rules, pace):
    return ok(player.put("/v1/me/search", json={"rules": rules, "turn_seconds": pace}))


def match_of(site, player):
    site.settle()
    game = player.read("/v1/me/search")["game"]
    assert game
    return game


def test_two_who_search_get_one_started_duel_until_it_ends(site, guest, visitor):
    ann, bob = guest(), guest()
    assert ann.read("/v1/me/search")["status"] == "idle"
    assert search(ann, " General ", 30)["status"] == "waiting"
    assert {"rules": "general", "turn_seconds": 30, "waiting": 1} in ann.read("/v1/pools")["items"]
    with ThreadPoolExecutor() as tabs:
        list(tabs.map(lambda one: search(one, "general", 30), [ann, bob] * 4))
    game = ann.read(f"/v1/games/{match_of(site, ann)}")
    assert (match_of(site, bob), game["status"], game["auto_claim"]) == (
        game["id"],
        "playing",
        True,
    )
    assert game["turn"]["claims_at"] >= game["turn"]["deadline"]
    assert game["id"] in [one["id"] for one in visitor.read("/v1/games")["items"]]
    assert [ok(bob.delete("/v1/me/search"))["game"] for _ in range(2)] == [game["id"]] * 2
    assert bob.read("/v1/me/search")["status"] == "idle"
    bob.do("forfeit", game)
    assert ann.read("/v1/me/search")["status"] == "idle"
    site.settle()
    assert len(ann.read("/v1/me/games")["items"]) == 1
    assert refused(ann.put("/v1/me/search", json={"rules": "general", "turn_seconds": 5}))[0] == 400


def test_blocked_and_banned_players_are_passed_over(guest, site):
    ann, blocked, banned, bob = (guest() for _ in range(4))
    search(banned, "yahtzee", 86_400)
    site.json("player", "ban", banned.id)
    ok(ann.put(f"/v1/me/blocks/{blocked.id}"))
    ok(bob.put(f"/v1/me/blocks/{blocked.id}"))
    for player in (blocked, ann, bob):
        search(player, "yahtzee", 86_400)
    assert match_of(site, ann) == match_of(site, bob)
    assert blocked.read("/v1/me/search")["status"] == "waiting"
    assert ok(blocked.delete("/v1/me/search"))["status"] == "idle"


def test_the_first_throw_goes_to_either(site, guest):
    firsts = set()
    for _ in range(40):
        ann, bob = guest(), guest()
        search(ann, "yahtzee", 120)
        search(bob, "yahtzee", 120)
        firsts.add(ann.do("forfeit", {"id": match_of(site, ann)})["seats"][0]["player"] == ann.id)
        if len(firsts) == 2:
            break
    assert firsts == {True, False}


def walk_out(site, walker, victim):
    search(walker, "general", 30)
    search(victim, "general", 30)
    walker.do("forfeit", {"id": match_of(site, walker)})


def test_one_who_keeps_walking_out_waits_before_the_next_search(site, guest):
    ann, bob = guest(), guest()
    for _ in range(3):
        walk_out(site, ann, bob)
    reply = ann.put("/v1/me/search", json={"rules": "yahtzee", "turn_seconds": 120})
    assert (refused(reply), reply.headers["Retry-After"]) == ((429, "walked_out"), "120")
    assert search(bob, "general", 30)["status"] == "waiting"
    site.advance(seconds=120)
    walk_out(site, ann, bob)
    assert (
        ann.put("/v1/me/search", json={"rules": "general", "turn_seconds": 30}).json()[
            "retry_after"
        ]
        == 600
    )


def test_with_others_waiting_nobody_meets_the_one_who_just_walked_out(site, guest):
    ann, bob, cid = guest(), guest(), guest()
    walk_out(site, ann, bob)
    with site.holding("matchmaker"):
        for player in (ann, bob, cid):
            search(player, "general", 30)
            site.advance(seconds=1)
    game = match_of(site, cid)
    assert {one.read("/v1/me/search")["game"] for one in (ann, bob)} == {game, None}


def test_nobody_is_paired_while_in_another_fast_game(site, guest):
    ann, bob, cid = guest(), guest(), guest()
    cid.do("accept", ann.challenge(cid, turn_seconds=86_400))
    fast = cid.do("accept", ann.challenge(cid, turn_seconds=60))
    site.settle()
    for player in (ann, bob):
        search(player, "general", 30)
    site.advance(seconds=9)
    assert ann.read("/v1/me/search")["status"] == "waiting"
    cid.do("forfeit", fast)
    matched = match_of(site, ann)

    ok(ann.delete("/v1/me/search"))
    for player in (ann, cid):
        search(player, "general", 30)
    site.advance(seconds=9)
    assert ann.read("/v1/me/search")["status"] == "waiting"
    bob.do("forfeit", {"id": matched})
    assert match_of(site, ann) == match_of(site, cid)


def test_a_late_turn_is_claimed_by_the_server(site, guest):
    ann, bob = guest(), guest()
    assert refused(ann.try_to_challenge(bob, auto_claim=True))[0] == 400
    game = bob.do("accept", ann.challenge(bob, turn_seconds=1, auto_claim=True))
    with ann.watch(f"/v1/games/{game['id']}/stream") as stream:
        site.advance(seconds=2)
        *_, (_, claim), (_, end) = stream
    assert (claim["type"], claim["player"], end["type"]) == ("TurnTimedOut", ann.id, "GameFinished")
    assert claim["at"] > game["turn"]["claims_at"]


@pytest.mark.slow
def test_a_gateway_that_hangs_costs_no_turn(run, guest):
    up = run("up", "--bots", "off")
    ann, bob, gateway = guest(up.url), guest(up.url), up.children()["gateway"]
    game = bob.do("accept", ann.challenge(bob, turn_seconds=3, auto_claim=True))
    with frozen(gateway):
        until(lambda: time.time() * 1000 > times.from_text(game["turn"]["claims_at"]) + 500)
    later = until(lambda: (reply := ann.try_to("roll", game)).status_code < 500 and ok(reply))
    assert later["turn"]["claims_at"] > game["turn"]["claims_at"]


def test_an_outage_costs_no_turn_and_a_restore_keeps_clocks_and_searches(site, guest, tmp_path):
    ann, bob, gone, patient = (guest() for _ in range(4))
    game = bob.do("accept", ann.challenge(bob, turn_seconds=3, auto_claim=True))
    site.advance(seconds=4, outage=True)
    assert ann.do("roll", game)["turn"]["claims_at"] > game["turn"]["claims_at"]
    ann.do("forfeit", game)

    search(gone, "general", 30)
    search(patient, "general", 86_400)
    with connect(site.redis_url) as store:
        key = history.waiting_key(Pool("general", 30))
        assert 0 < store.zscore(key, gone.id) - site.time.now() <= 20_100
        site.advance(seconds=21)
        assert not store.zcard(key)
    assert gone.read("/v1/me/search")["status"] == "idle"

    bob.do("accept", ann.challenge(bob, turn_seconds=60, auto_claim=True))
    site.json("backup", tmp_path / "backup")
    fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "new")
    assert fivefold_json("audit", "--data", tmp_path / "new")["ok"]
    assert fivefold_json("status", "--data", tmp_path / "new")["pools"]["open"] == 1
