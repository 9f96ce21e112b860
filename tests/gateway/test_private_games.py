"""A private game is known to its players, operators and webhooks, and counts on nothing."""

import json

import pytest

from tests.support.operators import Operator
from tests.support.players import Visitor, ok, play_out, refused
from tests.support.receiver import Receiver

NOT_FOUND = (404, "not_found")
BODIES = {"hold": {"positions": [0]}, "score": {"box": "no such box"}}


def game_routes(visitor):
    for path, methods in visitor.read("/openapi.json")["paths"].items():
        if path.startswith("/v1/games/{id}"):
            yield from ((method, path) for method in methods)


def all_that_is_public(visitor, *ids):
    """The text of every read in the API's description that answers for these ids."""
    for path, methods in visitor.read("/openapi.json")["paths"].items():
        if "get" in methods and path.startswith("/v1/") and "stream" not in path:
            for one in ids if "{id}" in path else ids[:1]:
                named = {"id": one, "rules": "general", "period": "current", "name": "wins"}
                response = visitor.get(path.format_map(_Filled(named)))
                yield response.text if response.is_success else ""


class _Filled(dict):
    def __missing__(self, name):
        return "general"


def test_to_others_every_route_and_watch_answers_as_if_there_were_no_game(site, guest, visitor):
    ana, bo, stranger = guest(), guest(), guest()
    game = bo.do("accept", ana.challenge(bo, private=True, practice=True))
    assert (game["private"], game["rated"]) == (True, False)
    absent = game["id"][:-1] + ("0" if game["id"][-1] != "0" else "1")
    routes = list(game_routes(visitor))
    assert len(routes) >= 13
    for method, path in routes:
        for who in (stranger, visitor):
            body = BODIES.get(path.rpartition("/")[2], {}) if method == "post" else None
            seen, unknown = (
                who.request(method, path.format(id=one), json=body) for one in (game["id"], absent)
            )
            assert not seen.is_success, path
            assert seen.json() == unknown.json(), path
    report = {"player": ana.id, "kind": "cheating", "game": game["id"]}
    assert refused(stranger.post("/v1/reports", json=report)) == NOT_FOUND
    with visitor.socket() as socket:
        assert socket.ask("watch", game=game["id"])["error"]["code"] == "not_found"
        socket.ask("auth", token=stranger.token)
        assert socket.ask("watch", game=game["id"])["error"]["code"] == "not_found"
        socket.ask("auth", token=bo.token)
        assert socket.ask("watch", game=game["id"])["ok"]
        assert [socket.push()["event"]["version"] for _ in range(3)] == [1, 2, 3]
        # Another player's token does not inherit the watch.
        socket.ask("auth", token=stranger.token)
        public = stranger.start()
        ana.do("roll", game)
        socket.ask("watch", game=public["id"])
        assert socket.push()["event"]["game"] == public["id"]
    assert ana.read(f"/v1/games/{game['id']}")["private"]
    with bo.watch(f"/v1/games/{game['id']}/stream") as events:
        assert next(events)[1]["type"] == "ChallengeSent"


def test_a_key_cannot_turn_a_private_start_into_a_public_one(guest):
    ana = guest()
    ok(ana.send_command("/v1/games", "k", rules="general"))
    again = ana.send_command("/v1/games", "k", rules="general", private=True)
    assert refused(again)[1] == "idempotency_key_reused"


def test_a_private_invitation_is_open_until_it_is_taken(guest, visitor):
    ana, bo, late = guest(), guest(), guest()
    made = ok(ana.post("/v1/invitations", json={"rules": "general", "private": True}))
    path = f"/v1/invitations/{made['id']}"
    assert visitor.read(path)["private"]
    game = ok(bo.post(f"{path}/accept"))
    assert game["private"]
    assert ana.read(path)["game"] == bo.read(path)["game"] == game["id"]
    assert refused(visitor.get(path)) == refused(late.post(f"{path}/accept")) == NOT_FOUND
    assert refused(late.delete(path)) == NOT_FOUND


@pytest.mark.parametrize("terms", [{"private": True}, {"rated": False}, {}])
def test_a_rematch_keeps_the_terms(guest, terms):
    ana, bo = guest().register(), guest().register()
    game = bo.do("accept", ana.challenge(bo, **terms))
    again = bo.do("rematch", ana.do("forfeit", game))
    assert game["rated"] == again["rated"] == (not terms)
    assert again.get("private") == terms.get("private")


@pytest.mark.slow
@pytest.mark.parametrize("archive_after", [0, 3600])
def test_it_counts_nowhere_and_a_friendly_game_moves_no_rating(
    new_site, guest, archive_after, tmp_path
):
    site = new_site("--archive-after", archive_after)
    ana, bo = guest(site.url).register(), guest(site.url).register()
    with Visitor(site.url) as visitor, Operator(site.url, site.store) as operator:
        with Receiver(site.store) as receiver:
            site.settle()
            playing = bo.do("accept", ana.challenge(bo, private=True))
            hidden = [play_out(ana.challenge(bo, private=True), ana, bo)]
            hidden += [ana.do("forfeit", ana.start(private=True)) for _ in range(3)]
            [told] = receiver.gets("GameFinished", game=hidden[0]["id"])
        assert told["data"]["private"]
        for verb in ("void", "unvoid"):
            operator.do(verb, "games", hidden[0]["id"])
        site.settle()
        assert visitor.read("/v1/rankings/general/current")["items"] == []
        assert visitor.read(f"/v1/players/{ana.id}")["stats"]["general"]["games"] == 0

        friendly = play_out(ana.challenge(bo, rated=False), ana, bo)
        for verb in ("void", "unvoid"):
            operator.do(verb, "games", friendly["id"])
        hidden.append(ana.do("forfeit", ana.start(private=True)))
        site.advance(seconds=1)
        assert visitor.rank(ana.id, "general")["game"] == friendly["id"]
        assert visitor.read("/v1/ratings/general")["items"] == []
        page = visitor.read(f"/v1/players/{ana.id}/games", limit=1)
        assert ([game["id"] for game in page["items"]], page["next"]) == ([friendly["id"]], None)
        secret = [game["id"] for game in (playing, *hidden)]
        public = "".join(all_that_is_public(visitor, ana.id, bo.id, *secret))
        assert friendly["id"] in public
        assert [game for game in secret if game in public] == []

        own, cursor = [], ""
        while cursor is not None:
            page = ana.read("/v1/me/games", limit=2, cursor=cursor)
            own, cursor = own + [game["id"] for game in page["items"]], page["next"]
        assert sorted(own) == sorted([*secret, friendly["id"]])
        assert operator.read(f"/v1/games/{playing['id']}")["private"]
        found = operator.read("/v1/admin/games", player=ana.id)["items"]
        assert {game["id"] for game in found if game["private"]} == set(secret)

    done = site.json("export", "--output", tmp_path / "games.jsonl")
    lines = (tmp_path / "games.jsonl").read_text().splitlines()
    assert {json.loads(line)["game"] for line in lines} == {friendly["id"]}
    assert done["private_left_out"] == len(hidden)
    assert site.json("audit")["findings"] == []
