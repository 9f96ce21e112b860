import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from fivefold.api.problems import Refusal
from fivefold_gateway.accounts.oidc import Issuer
from tests.support.operators import Operator
from tests.support.players import PASSWORD, Visitor, ok, refused
from tests.support.processes import fivefold_json
from tests.support.provider import Provider
from tests.support.site import Site


def exchange(studio, token):
    with Visitor(studio.url) as visitor:
        return visitor.post("/v1/sessions/external", json={"token": token})


def player_of(studio, login):
    return ok(exchange(studio, studio.provider.id_token(login)))["player"]


def player_with(studio, **claims):
    return ok(exchange(studio, studio.provider.signed(**claims)))["player"]


def test_one_identity_is_one_player_also_in_a_race_and_after_a_restore(studio, tmp_path):
    token = studio.provider.id_token("Мира")
    with ThreadPoolExecutor(8) as tabs:
        found = [ok(one)["player"] for one in tabs.map(exchange, [studio] * 8, [token] * 8)]
    assert found == [found[0] | {"name": "Мира", "guest": False}] * 8
    anonymous = studio.provider.signed(sub="restored", is_anonymous=True)
    guest = ok(exchange(studio, anonymous))["player"]
    fivefold_json("backup", tmp_path / "backup", *studio.store)
    fivefold_json("restore", tmp_path / "backup", "--data", tmp_path / "data")
    with Site(tmp_path, *studio.provider.flags) as restored:
        assert ok(exchange(restored, token))["player"] == found[0]
        assert ok(exchange(restored, anonymous))["player"] == guest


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


@pytest.mark.parametrize(
    "claims",
    [
        {"preferred_username": "+359 88 123 4567"},
        {"name": "tel. (٠٨٨) ١٢٣-٤٥٦٧"},
        {"preferred_username": "ivan.petrov.from.the.accounts.office@example.com"},
        {"nickname": "ivan.petrov", "name": "Ivan.Petrov@example.com"},
        {"nickname": "ivan.petrov", "emails": ["ivan.petrov+dice@example.com"]},
        {"name": "Administrator"},
    ],
)
def test_a_phone_number_or_the_start_of_an_address_does_not_become_a_name(studio, claims):
    player = player_with(studio, sub=repr(claims), **claims)
    assert player["name"] == f"Player {player['id']}"


def test_the_first_name_that_gives_nothing_away_is_taken(studio):
    claims = {"preferred_username": "0881234567", "nickname": "vp", "email": "vp@example.com"}
    assert player_with(studio, sub="vera", name="Vera 1984", **claims)["name"] == "Vera 1984"


@pytest.mark.parametrize(
    "mark",
    [
        {"firebase": {"sign_in_provider": "anonymous"}},
        {"is_anonymous": True},
        {"amr": ["unauthenticated"]},
    ],
)
def test_an_anonymous_user_is_one_guest_until_they_sign_up_with_the_provider(studio, mark):
    [kind] = mark
    guest = player_with(studio, sub=kind, name="Unused", **mark)
    assert (guest["guest"], guest["name"]) == (True, f"Guest {guest['id'][:5]}")
    assert player_with(studio, sub=kind, **mark) == guest
    registered = guest | {"name": f"Una {kind}", "guest": False}
    assert player_with(studio, sub=kind, name=f"Una {kind}") == registered
    assert player_with(studio, sub=kind, **mark) == registered


def test_each_audience_and_a_bare_issuer_give_the_same_player(studio):
    player, bare = player_of(studio, "Apple"), studio.provider.url.removeprefix("http://")
    for claims in ({"aud": "app"}, {"aud": ["other", "app"], "azp": "app"}, {"iss": bare}):
        assert player_with(studio, sub="Apple", **claims) == player
    for claims in ({"aud": ["other", "app"], "azp": "other"}, {"iss": f"{bare}/other"}):
        assert refused(exchange(studio, studio.provider.signed(**claims)))[0] == 401


def issuer_in(address, token):
    return asyncio.run(Issuer(address, ["fivefold"]).claims_in(token))["iss"]


def test_the_issuer_is_the_one_that_the_discovery_address_names(studio):
    provider, url = studio.provider, studio.provider.url
    for address in (f"{url}/policy", f"{url}/policy/.well-known/openid-configuration"):
        assert issuer_in(address, provider.signed(iss=f"{url}/")) == url
    with pytest.raises(Refusal, match="its issuer is not"):
        issuer_in(f"{url}/policy", provider.signed(iss=f"{url}/policy"))


def test_tenants_that_share_a_discovery_address_are_issuers_of_their_own(studio):
    signed, url = studio.provider.signed, studio.provider.url
    one, two = f"{url}/one/v2.0", f"{url}/two/v2.0"
    assert issuer_in(f"{url}/common", signed("own", iss=one, tid="one")) == one
    assert issuer_in(f"{url}/common", signed("shared", iss=two, tid="two")) == two
    with pytest.raises(Refusal, match="its issuer is not"):
        issuer_in(f"{url}/common", signed("shared", iss=one, tid="two"))
    with pytest.raises(Refusal, match="another tenant"):
        issuer_in(f"{url}/common", signed("own", iss=two, tid="two"))


def test_expired_foreign_unsigned_and_wrongly_signed_tokens_are_refused(studio):
    provider = studio.provider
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
    expired = provider.signed(exp=time.time() - 5)
    assert "expired" in exchange(studio, expired).json()["detail"]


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
