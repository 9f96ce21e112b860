import pytest

from tests.support.operators import Operator
from tests.support.players import ok, refused

INVALID, NOT_FOUND = (400, "invalid_request"), (404, "not_found")


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("/v1/games", b"{", "JSON"),
        ("/v1/games", b"rules=general", "JSON"),
        ("/v1/games", b'{"rules": "\xff"}', "UTF-8"),
        ("/v1/games", b'{"rules": "\\ud800"}', "JSON"),
        ("/v1/games", b"", "rules"),
        ("/v1/games", b"[]", "object"),
        ("/v1/games", b'{"rules": "poker"}', "rules"),
        ("/v1/games", b'{"rules": 3}', "rules"),
        ("/v1/games", b'{"rules": "general", "practice": "yes"}', "practice"),
        ("/v1/games", b'{"rules": "general", "practise": true}', "practise"),
        ("/v1/games", b'{"rules":' + b"[" * 8000 + b"]" * 8000 + b"}", "rules"),
        ("/v1/games", b"[" * 16000, "object"),
        ("/v1/challenges", b'{"rules": "general", "opponents": []}', "opponents"),
        ("/v1/challenges", b'{"rules": "general", "opponents": ["a","b","c","d"]}', "opponents"),
        ("/v1/challenges", b'{"rules": "general", "opponents": ["a", "A"]}', "opponents"),
        ("/v1/challenges", b'{"rules":"general","opponents":["a"],"turn_seconds":0}', "turn_sec"),
        ("GAME/hold", b'{"positions": [5]}', "positions"),
        ("GAME/hold", b'{"positions": [-1]}', "positions"),
        ("GAME/hold", b'{"positions": ["3"]}', "positions"),
        ("GAME/hold", b'{"positions": [true]}', "positions"),
        ("GAME/hold", b'{"positions": [1, 1]}', "positions"),
        ("GAME/roll", b'{"entropy": "xyz"}', "entropy"),
        ("GAME/roll", b'{"entropy": "ab\\n"}', "entropy"),
        ("GAME/roll", b'{"entropy": "' + b"a" * 65 + b'"}', "entropy"),
        ("GAME/roll", b'{"expected_version": 1' + b"0" * 400 + b"}", "expected_version"),
        ("GAME/roll", b'{"dice": [6, 6, 6, 6, 6]}', "dice"),
        ("GAME/score", b'{"box": "sevens"}', "box"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_body_is_refused_with_its_cause(guest, route, body, named):
    ann = guest()
    game = ann.start()
    reply = ann.post(route.replace("GAME", f"/v1/games/{game['id']}"), content=body)
    assert refused(reply) == INVALID
    assert named in reply.json()["detail"]
    assert len(ann.events(game["id"])) == 1


def test_a_body_over_16_kib_is_refused_whether_or_not_its_length_is_told(guest):
    ann = guest()
    body = b'{"rules": "general"}'.ljust(16 * 1024)
    assert ann.post("/v1/games", content=body).status_code == 201
    assert refused(ann.post("/v1/games", content=body + b" ")) == (413, "too_large")
    assert refused(ann.post("/v1/games", content=iter([body, b" "]))) == (413, "too_large")


@pytest.mark.parametrize(
    "id", ["x", "%00", "%7Bp0%7D", "ff" + "0" * 18, "0" * 20, "я" * 20, "a%20b"]
)
def test_an_id_that_names_nothing_is_not_found(guest, id):
    ann = guest()
    assert refused(ann.post(f"/v1/games/{id}/roll")) == NOT_FOUND
    for path in ("games/ID", "games/ID/events", "games/ID/stream", "players/ID", "invitations/ID"):
        assert refused(ann.get(f"/v1/{path.replace('ID', id)}")) == NOT_FOUND
    body = {"rules": "general", "opponents": [id]}
    assert refused(ann.post("/v1/challenges", json=body)) == NOT_FOUND


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("/v1/rankings/general/2026-13", "period"),
        ("/v1/rankings/general/9999-12", "period"),
        ("/v1/rankings/general/current?limit=101", "limit"),
        ("/v1/rankings/general/current?limit=many", "limit"),
        ("/v1/rankings/general/current?cursor=abc", "cursor"),
        ("/v1/results?cursor=abc", "cursor"),
        ("/v1/results/stream?cursor=k", "cursor"),
        ("/v1/me/games?cursor=abc", "cursor"),
        ("/v1/me/inbox?cursor=abc", "cursor"),
        ("/v1/me/games?status=won", "status"),
        ("/v1/players?name=a&cursor=xyz", "cursor"),
        ("/v1/games/x?at=0", "at"),
        ("/v1/games/x/events?after=-1", "after"),
    ],
)
def test_a_bad_parameter_is_named(guest, path, named):
    reply = guest().get(path)
    assert refused(reply) == INVALID
    assert f"`{named}`" in reply.json()["detail"]


def test_faults_are_reported_in_their_fixed_order(guest, visitor):
    ann, stranger = guest(), guest()
    game = ann.start()
    assert refused(visitor.post("/v1/games/x/hold", content=b"{")) == (401, "unauthenticated")
    assert refused(stranger.post("/v1/games/x/hold", content=b"{")) == INVALID
    assert refused(stranger.try_to("roll", game, expected_version=9)) == (403, "not_a_player")
    assert refused(ann.try_to_challenge(ann)) == (400, "self_challenge")


@pytest.mark.parametrize(
    "header", ["Bearer", "Bearer x", "Basic abc", "Bearer ID.", b"Bearer \xff"]
)
def test_a_bad_token_is_unauthenticated(guest, header):
    ann = guest()
    header = header.replace("ID", ann.id) if isinstance(header, str) else header
    reply = ann.get("/v1/me", headers={"Authorization": header})
    assert refused(reply) == (401, "unauthenticated")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_unknown_routes_and_methods_are_problems_too(visitor):
    for path in ("/v2/games", "/v1/rankings/poker/current", "/static/%2e%2e/app.py", "/static/%00"):
        assert refused(visitor.get(path)) == NOT_FOUND
    assert refused(visitor.put("/v1/rules")) == (405, "method_not_allowed")


def test_an_overlong_key_is_refused(guest):
    reply = guest().send_command("/v1/games", "k" * 256, rules="general")
    assert refused(reply) == INVALID
    assert "Idempotency-Key" in reply.json()["detail"]


def test_input_as_people_type_it_works_like_clean_input(guest):
    ann = guest()
    ann.headers["Authorization"] = f"bearer  {ann.token}"
    body = '\ufeff{\r\n"rules": " Yahtzee Official "\r\n}\r\n'.encode()
    game = ok(ann.post("/v1/games", content=body))
    assert game["rules"] == "yahtzee_official"
    ok(ann.post(f"/v1/games/{game['id'].upper()}/roll", content=b"\xef\xbb\xbf\r\n"))
    assert (
        "full_house" in ann.do("score", game, box="Full-House", cross_off=True)["seats"][0]["card"]
    )
    assert ann.read("/v1/rankings/GENERAL/All_Time")["period"] == "all-time"


def test_entropy_is_used_and_echoed_as_sent(guest):
    ann = guest()
    game = ann.start()
    sent = ["AbC", "00ff", ""]
    for entropy in sent:
        ann.do("roll", game, entropy=entropy)
    assert [event["entropy"] for event in ann.events(game["id"])[1:]] == sent


def test_a_value_that_is_not_among_the_choices_gets_them_listed(site, guest):
    ann = guest()
    report = ann.post("/v1/reports", json={"player": ann.id, "kind": "x" * 500})
    assert "the choices are cheating, name, other." in report.json()["detail"]
    search = ann.put("/v1/me/search", json={"rules": "general", "turn_seconds": 5})
    assert "`$.turn_seconds`; the choices are 30, 120, 86400." in search.json()["detail"]
    with ann.socket() as socket:
        assert "roll, hold" in socket.ask("throw")["error"]["detail"]
    with Operator(site.url, site.store, "admin") as admin:
        hook = {"url": site.url, "events": ["x"], "reason": "A test"}
        assert "GameFinished" in admin.post("/v1/admin/webhooks", json=hook).json()["detail"]
