import time
from concurrent.futures import ThreadPoolExecutor

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.operators import Operator
from tests.support.players import PASSWORD, Visitor, ok, refused
from tests.support.processes import fivefold_json
from tests.support.provider import Provider
from tests.support.waiting import until


def exchange(studio, token):
    with Visitor(studio.url) as visitor:
        return visitor.post("/v1/sessions/external", json={"token": token})


def player_of(studio, login):
    return ok(exchange(studio, studio.provider.id_token(login)))["player"]


def test_one_identity_is_one_player_also_in_a_race_and_after_a_restore(studio, run, tmp_path):
    token = studio.provider.id_token("Мира")
    with ThreadPoolExecutor(8) as tabs:
        found = [ok(one)["player"] for one in tabs.map(exchange, [studio] * 8, [token] * 8)]
    assert found == [found[0] | {"name": "Мира", "guest": False}] * 8
    fivefold_json("backup", tmp_path / "backup", *studio.store)
    fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "data")
    restored = run("up", "--bots", "off", *studio.provider.flags)
    assert ok(exchange(restored, token))["player"] == found[0]


def test_a_guest_keeps_their_games_and_an_address_joins_no_accounts(studio, guest):
    form = {"name": "Taken", "email": "shared@example.com", "password": PASSWORD}
    owner, ann = ok(guest().post("/v1/players", json=form))["player"], guest()
    game = ann.start()
    token = studio.provider.id_token("Taken/1")
    ann.adopt(ok(ann.post("/v1/sessions/external", json={"token": token})))
    assert ann.id == game["seats"][0]["player"] != owner["id"]
    assert ann.read("/v1/me")["name"] == f"Taken {ann.id[:5]}"
    assert player_of(studio, "Guest 1/2")["name"].startswith("Player ")

    ok(ann.put("/v1/me/name", json={"name": "Renamed"}))
    assert player_of(studio, "Taken/1")["name"] == "Renamed"
    studio.admin.do("ban", "players", ann.id)
    assert refused(exchange(studio, token)) == (403, "blocked")


def test_expired_foreign_unsigned_and_wrongly_signed_tokens_are_refused(studio):
    provider, brief = studio.provider, studio.provider.id_token("brief")
    good = provider.id_token("Forged")
    claims = jwt.decode(good, options={"verify_signature": False})
    header = {"kid": jwt.get_unverified_header(good)["kid"]}
    with Provider() as foreign:
        tokens = [
            foreign.id_token("Forged"),
            provider.id_token("Forged", client="another"),
            jwt.encode(claims, None, "none", header),
            jwt.encode(claims, "x" * 32, "HS256", header),
            jwt.encode(claims, rsa.generate_private_key(65537, 2048), "RS256", header),
            *("", "a.b.c", good[:-9]),
        ]
    assert [refused(exchange(studio, one)) for one in tokens] == [(401, "unauthenticated")] * 8
    expiry = jwt.decode(brief, options={"verify_signature": False})["exp"]
    until(lambda: time.time() > expiry + 5)
    assert "expired" in exchange(studio, brief).json()["detail"]


def test_known_keys_outlast_the_provider_and_new_ones_are_fetched(studio):
    provider, token = studio.provider, studio.provider.id_token("Rota")
    player = ok(exchange(studio, token))["player"]
    provider.__exit__()
    try:
        assert ok(exchange(studio, token))["player"] == player
    finally:
        provider.__enter__()
    assert player_of(studio, "Rota") == player
    assert refused(exchange(studio, token))[0] == 401


def test_a_backend_makes_sessions_and_nothing_else(studio, guest):
    body, ann = {"external_id": "user-7", "name": "Seven"}, guest()
    with Operator(studio.url, studio.store, "backend") as backend:
        first = ok(backend.post("/v1/admin/sessions", json=body | {"guest_token": ann.token}))
        again = guest(ok(backend.post("/v1/admin/sessions", json=body)))
        assert (first["player"]["id"], again.read("/v1/me")["name"]) == (ann.id, "Seven")
        assert refused(backend.get("/v1/admin/actions"))[0] == 403
        ok(again.delete("/v1/me"))
        assert ok(backend.post("/v1/admin/sessions", json=body))["player"]["id"] != ann.id
    with Operator(studio.url, studio.store, "moderator") as moderator:
        assert refused(moderator.post("/v1/admin/sessions", json=body))[0] == 403
