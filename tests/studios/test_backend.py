"""What a studio's own server may do with its players."""

from urllib.parse import quote

import pytest

from tests.support.operators import Operator
from tests.support.players import Player, Visitor, ok, refused
from tests.support.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as one:
        yield one


@pytest.fixture(scope="module")
def backend(site):
    with Operator(site.url, site.store, "backend") as one:
        yield one


@pytest.fixture(scope="module")
def moderator(site):
    with Operator(site.url, site.store, "moderator") as one:
        yield one


def session(backend, external_id, **body):
    return ok(backend.post("/v1/admin/sessions", json={"external_id": external_id} | body))


def path(external_id):
    return f"/v1/admin/external/{quote(external_id, safe='')}"


def test_it_finds_renames_and_erases_only_its_own(site, backend, moderator, request):
    ids = ["auth0|7", "a/b", "a//b", "a/b/", "Мира 100%", "x/external/y"]
    made = {one: session(backend, one)["player"] for one in ids}
    assert {one: backend.read(path(one))["player"] for one in ids} == made
    other = Player(site.url).register()
    request.addfinalizer(other.close)
    for method in ("GET", "PATCH", "DELETE"):
        for target in (other.id, other.name, made["a/b"]["id"]):
            found = backend.request(method, path(target), json={"name": "Nobody"})
            assert refused(found) == (404, "not_found")
        assert refused(moderator.request(method, path("a/b"), json={})) == (403, "forbidden")

    assert ok(backend.patch(path("a/b"), json={"name": " Ana "}))["player"]["name"] == "Ana"
    assert refused(backend.patch(path("a/b"), json={"name": other.name}))[1] == "name_taken"
    with Player(site.url, session(backend, "a/b")) as player:
        game = player.start()
        assert backend.delete(path("a/b")).status_code == 204
        assert player.get("/v1/me").status_code == 401
    assert other.read(f"/v1/games/{game['id']}")["status"] == "finished"
    assert refused(backend.get(path("a/b"))) == (404, "not_found")
    assert (moderator.actions()[0]["type"], moderator.actions()[0]["operator"]) == (
        "erase",
        backend.name,
    )


def test_a_locked_name_follows_the_backend_but_not_over_a_moderator(site, backend, moderator):
    def named(name, **body):
        return session(backend, "locked", name=name, **body)["player"]["name"]

    assert (named("First"), named("Ignored")) == ("First", "First")
    assert (named("Second", lock_name=True), named("Third")) == ("Second", "Third")
    assert named("a@b.example") == named(None) == "Third"
    session(backend, "namesake", name="Taken")
    with Player(site.url, session(backend, "locked")) as player:
        assert named("Taken") == named("Taken") == f"Taken {player.id[:5]}"
        assert player.read("/v1/me")["name_locked"]
        assert refused(player.put("/v1/me/name", json={"name": "Support"})) == (403, "forbidden")

        named("Rude")
        moderator.do("rename", "players", player.id, name="Polite")
        assert named("Rude", lock_name=True) == named("Ruder") == "Polite"
        assert refused(backend.patch(path("locked"), json={"name": "Rude"}))[1] == "name_taken"
        ok(backend.patch(path("locked"), json={"name": "Reformed"}))
        assert (named("Rude"), named("Kind")) == ("Reformed", "Kind")

        assert named("Ignored", lock_name=False) == "Kind"
        ok(player.put("/v1/me/name", json={"name": "My Own"}))


def test_a_session_ends_with_its_streams_and_its_end_cannot_be_moved(site, backend):
    with Player(site.url, session(backend, "brief", expires_in=1)) as player:
        with player.stream("GET", "/v1/me/stream") as response:
            response.read()
        site.advance(seconds=1)
        assert "expired" in player.get("/v1/me").json()["detail"]
        for forged in (f"{player.token}0", player.token.rpartition(".")[0], f"{player.token}x"):
            assert player.get(
                "/v1/me", headers={"Authorization": f"Bearer {forged}"}
            ).is_client_error


def test_a_link_signs_in_once_and_briefly(site, backend, moderator):
    def new_code(**body):
        made = session(backend, "linked", link=True, **body)
        assert made["link"].startswith(f"{site.url}/#/enter/")
        return made["link"].rpartition("/")[2]

    with Visitor(site.url) as visitor:

        def enter(code):
            return visitor.post("/v1/sessions/link", json={"code": code})

        code, late = new_code(expires_in=3600), new_code()
        assert visitor.get("/v1/me", headers={"Authorization": f"Bearer {code}"}).status_code == 401
        with Player(site.url, ok(enter(f" {code} "))) as player:
            assert player.read("/v1/me")["id"] == backend.read(path("linked"))["player"]["id"]
            assert refused(enter(code))[1] == refused(enter(player.token))[1] == "invalid_request"
            site.advance(hours=1)
            assert player.get("/v1/me").status_code == 401
        assert refused(enter(late))[1] == "invalid_request"
        code = new_code()
        moderator.do("sign-out", "players", player.id)
        assert refused(enter(code))[1] == "invalid_request"
