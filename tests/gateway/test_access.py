"""A closed site. It walks the API's descriptions, so a new route or watch cannot be forgotten."""

import re
from contextlib import closing

import pytest

from tests.support.operators import Operator
from tests.support.players import PASSWORD, Player, Visitor, ok, play_out, refused
from tests.support.processes import fivefold
from tests.support.site import Site

pytestmark = pytest.mark.slow

# All that a stranger may ask of a site for members.
OPEN = {
    *("GET /healthz", "GET /readyz", "GET /metrics", "GET /v1/site"),
    *("GET /v1/rules", "GET /v1/rules/{rules}", "GET /v1/captcha", "GET /v1/captcha/{id}/audio"),
    *("POST /v1/players", "POST /v1/sessions", "POST /v1/sessions/external"),
    *("POST /v1/sessions/link", "POST /v1/email-confirmations/confirm"),
    *("POST /v1/password-resets", "POST /v1/password-resets/check"),
    *("POST /v1/password-resets/confirm", "POST /v1/unsubscribe/{code}"),
}
A_GUESTS_OWN = {"GET /v1/me", "GET /v1/me/export", "DELETE /v1/me", "DELETE /v1/sessions/current"}


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """A site for members, with a guest and their game from when it was public."""
    folder = tmp_path_factory.mktemp("closed")
    with Site(folder) as site, closing(Player(site.url)) as before:
        game = before.start()
    with (
        Site(folder, "--access", " Members", "--bots", "on") as site,
        Player(site.url, before.session) as guest,
        member_of(site) as member,
    ):
        yield site, guest, member, game


def member_of(site, name="Mira"):
    with Visitor(site.url) as visitor:
        form = {"name": name, "email": f"{name}@example.com", "password": PASSWORD}
        return Player(site.url, ok(visitor.post("/v1/players", json=form)))


def test_every_route_is_closed_but_the_ways_in(closed):
    site, guest, member, game = closed
    with Visitor(site.url) as visitor:
        paths = visitor.read("/openapi.json")["paths"]
        routes = {(method.upper(), path) for path in paths for method in paths[path]}
        assert {f"{method} {path}" for method, path in routes} >= OPEN | A_GUESTS_OWN
        for method, path in routes:
            route, described = f"{method} {path}", paths[path][method.lower()]["security"]
            filled = re.sub(r"{\w+}", "general", path.replace("{id}", game["id"]))
            status = visitor.request(method, filled, json={}).status_code
            if route == "POST /v1/guests":
                assert status == 403
                continue
            is_open = not described or {} in described
            assert (status != 401) == is_open == (route in OPEN), route
            if route not in OPEN | A_GUESTS_OWN:
                expected = 401 if "/admin/" in path else 403
                assert guest.request(method, filled, json={}).status_code == expected, route
        assert visitor.head(f"/v1/games/{game['id']}").status_code == 401
        assert visitor.get("/").is_success
        shown = visitor.read("/v1/site")
    assert (shown["access"], shown["guests"], shown["registration"]) == ("members", False, True)
    assert guest.read("/v1/me")["guest"]
    assert member.read(f"/v1/games/{game['id']}")["id"] == game["id"]


def test_every_watch_and_command_of_the_socket_is_closed(closed):
    _, guest, member, game = closed
    fields = member.read("/asyncapi.json")["components"]["schemas"]["UnwatchFrame"]["properties"]
    terms = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 60}
    cup = ok(member.post("/v1/tournaments", json=terms))
    named = {"game": game["id"], "board": "general/current", "tournament": cup["id"]}
    watches = [{name: named.get(name, True)} for name in fields if name not in ("id", "type")]
    assert len(watches) >= 7
    for token, code in [
        (None, "unauthenticated"),
        (guest.token, "forbidden"),
        (member.token, None),
    ]:
        with member.socket() as socket:
            assert not token or socket.ask("auth", token=token)["ok"]
            for watch in watches:
                assert socket.ask("watch", **watch).get("error", {}).get("code") == code, watch
            assert socket.ask("start", rules="general").get("error", {}).get("code") == code
            assert socket.ask("roll", game=game["id"])["error"]["code"] == (code or "not_a_player")


def test_bots_play_and_an_operator_reads_until_they_are_removed(closed, tmp_path):
    site, _, member, _ = closed
    game = ok(member.post("/v1/challenges", json={"rules": "general", "opponents": ["bot-casual"]}))
    with member.watch(f"/v1/games/{game['id']}/stream") as events:
        assert any(event["type"] == "GameStarted" for _, event in events)
    solo = play_out(member.start(), member)
    with Operator(site.url, site.store, "auditor") as operator:
        into = ("--into", f"sqlite:{tmp_path / 'mirror.db'}", "--once", "--token", operator.token)
        assert fivefold("mirror", site.url, *into).returncode == 0
        with operator.watch("/v1/results/stream") as results:
            assert next(results)[1]["game"] == solo["id"]
            site.json("operator", "remove", operator.name)
            assert list(results) == []
        assert refused(operator.get("/v1/results")) == (401, "unauthenticated")


def test_guests_and_registration_can_be_off_on_a_public_site(new_site):
    site = new_site("--guests", "off", "--registration", "off")
    with Visitor(site.url) as visitor, Operator(site.url, site.store, "backend") as backend:
        for path in ("/v1/guests", "/v1/players"):
            assert refused(visitor.post(path, json={})) == (403, "forbidden")
        assert visitor.read("/v1/rankings/general/current")["items"] == []
        assert ok(backend.post("/v1/admin/sessions", json={"external_id": "7"}))["token"]
