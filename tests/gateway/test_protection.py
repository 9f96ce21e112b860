"""The captcha, password resets, rate limits, proxies and CORS."""

import base64
import io
import re
import wave

import pytest

from fivefold.features.players import keys as player_keys
from fivefold.store import keys
from tests.support.players import PASSWORD, Visitor, ok, refused
from tests.support.processes import is_ready
from tests.support.redis_server import connect
from tests.support.waiting import until

LIMITED = (429, "rate_limited")


@pytest.fixture
def gateway(new_site, redis_url):
    """Starts a gateway with these flags, and gives a visitor to it."""
    visitors = []

    def start(*args):
        visitors.append(Visitor(new_site("--redis-url", redis_url, *args, only=["gateway"]).url))
        return visitors[-1]

    yield start
    for visitor in visitors:
        visitor.close()


def test_a_captcha_takes_one_answer_and_expires(gateway, redis_url):
    visitor, store = gateway("--captcha", "on"), connect(redis_url)

    def solved():
        captcha = visitor.read("/v1/captcha")
        return captcha, store.get(keys.captcha(captcha["id"])).decode()

    def register(name, captcha, answer):
        body = {"name": name, "email": f"{name}@example.com", "password": PASSWORD}
        body |= {"captcha_id": captcha["id"], "captcha_answer": answer}
        return visitor.post("/v1/players", json=body)

    failed = (400, "captcha_failed")
    captcha, digits = solved()
    assert base64.b64decode(captcha["image"].removeprefix("data:image/png;base64,"))[1:4] == b"PNG"
    with wave.open(io.BytesIO(visitor.get(captcha["audio"]).content)) as sound:
        assert sound.getnframes() > sound.getframerate()
    assert 0 < store.ttl(keys.captcha(captcha["id"])) <= 600
    assert refused(register("ann", {"id": None}, None)) == failed
    assert refused(register("ann", captcha, "wrong")) == failed
    assert refused(register("ann", captcha, digits)) == failed

    captcha, digits = solved()
    wide = digits.translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    assert register("ann", captcha, f" {digits[:3]} {wide[3:]}").status_code == 201
    assert refused(register("bob", captcha, digits)) == failed


def test_a_reset_link_comes_by_email_and_works_once(gateway, guest, mailbox):
    visitor = gateway("--smtp-url", mailbox.url, "--public-url", "https://dice.example")
    ann = guest(visitor.url).register()
    unknown = visitor.post("/v1/password-resets", json={"login": "nobody"})
    known = visitor.post("/v1/password-resets", json={"login": ann.name, "language": "bg"})
    assert (unknown.status_code, unknown.content) == (known.status_code, known.content)
    mail = mailbox.take(ann.email, "reset")
    assert (mail["To"], mail["Subject"]) == (ann.email, "Вашата парола за Fivefold")
    code = re.search(r"https://dice\.example/#/reset/(\S+)", mail.get_content())[1]

    def confirm(code):
        body = {"code": code, "password": "a better one"}
        return visitor.post("/v1/password-resets/confirm", json=body)

    assert refused(confirm(f"{ann.id}.0")) == (400, "invalid_request")
    assert ok(confirm(code))["player"]["id"] == ann.id
    assert refused(confirm(code)) == (400, "invalid_request")
    assert refused(ann.get("/v1/me")) == (401, "unauthenticated")
    ok(visitor.post("/v1/sessions", json={"login": ann.email, "password": "a better one"}))


def test_without_smtp_a_reset_points_to_the_operator(visitor):
    reply = visitor.post("/v1/password-resets", json={"login": "anyone"})
    assert refused(reply) == (404, "not_found")
    assert "operator" in reply.json()["detail"]


def test_the_store_holds_no_token_or_password_and_forgets_the_erased(gateway, guest, redis_url):
    ann, store = guest(gateway().url).register("forgettable"), connect(redis_url)

    def stored():
        return str(
            [store.hgetall(player_keys.ACCOUNTS), store.hgetall(player_keys.INDEXED_PLAYERS)]
        ) + str(
            [store.zrange(player_keys.PLAYER_INDEX, 0, -1), store.xrange(player_keys.ACCOUNT_LOG)]
        )

    assert "$argon2id$" in stored()
    assert ann.email in stored()
    assert PASSWORD not in stored()
    assert ann.token.partition(".")[2] not in stored()
    ok(ann.delete("/v1/me"))
    assert not any(trace in stored() for trace in (ann.email, "forgettable", "argon2"))


def test_gateways_share_their_limits(gateway, guest, redis_url, new_site):
    rates = "guests=3/600, registrations=1/600, sign-ins=2/600, challenges=2/600, commands=12/600"
    new_site("--redis-url", redis_url, only=["game"])
    one, other = (gateway("--rate-limits", "on", "--rates", rates) for _ in range(2))
    until(lambda: is_ready(one.url) and is_ready(other.url))
    ann, bob, cat = guest(one.url), guest(other.url), guest(one.url)
    reply = other.post("/v1/guests", headers={"X-Forwarded-For": "198.51.100.7"})
    assert refused(reply) == LIMITED
    assert 0 < int(reply.headers["Retry-After"]) <= 600

    ann.register()
    again = {"name": "another", "email": "another@example.com", "password": PASSWORD}
    assert refused(other.post("/v1/players", json=again)) == LIMITED
    wrong = {"login": ann.name, "password": "not this one"}
    statuses = [
        visitor.post("/v1/sessions", json=wrong).status_code for visitor in (one, other, one)
    ]
    assert statuses == [401, 401, 429]
    assert [ann.try_to_challenge(bob).status_code for _ in range(3)] == [201, 201, 429]

    game = cat.start()
    statuses = [cat.try_to("claim", game).status_code for _ in range(12)]
    assert statuses == [409] * 11 + [429]
    cat.base_url = other.url
    store = connect(redis_url)

    def counted():
        return sum(int(store.get(key)) for key in store.scan_iter(keys.rate("commands", "*")))

    # Ann's 3 and Cat's 12. The other gateway learns of them when it reports its first.
    until(lambda: counted() == 15)
    assert cat.try_to("claim", game).status_code == 409
    until(lambda: counted() == 16)
    # By its own count it would take 11 more.
    assert 429 in [cat.try_to("claim", game).status_code for _ in range(5)]
    assert bob.start()["status"] == "playing"


def test_a_configured_proxy_names_the_address(gateway):
    limited = ("--rate-limits", "on", "--rates", "guests=1/600")
    visitor = gateway(*limited, "--trusted-proxies", "127.0.0.0/8")

    def join(forwarded):
        return visitor.post("/v1/guests", headers={"X-Forwarded-For": forwarded}).status_code

    assert [join("198.51.100.1"), join("198.51.100.2"), join("2001:db8::1")] == [201] * 3
    assert [join("203.0.113.9, 198.51.100.1"), join("2001:db8::2")] == [429] * 2


def test_only_configured_sites_may_call_from_a_browser(gateway, visitor):
    def allowed(client, origin):
        asking = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization, idempotency-key, content-type",
        }
        reply = client.options("/v1/games", headers=asking)
        return reply.is_success and reply.headers.get("Access-Control-Allow-Origin") == origin

    open_to_one = gateway("--cors-origins", "https://Wall.example/")
    wall = {"Origin": "https://wall.example"}
    assert allowed(open_to_one, "https://wall.example")
    assert not allowed(open_to_one, "https://other.example")
    assert not allowed(visitor, "https://wall.example")
    headers = open_to_one.get("/v1/me", headers=wall).headers
    assert "Access-Control-Allow-Origin" in headers
    assert "date" in headers["Access-Control-Expose-Headers"].lower().split(", ")
    with open_to_one.stream("GET", "/v1/results/stream", headers=wall) as stream:
        assert "Access-Control-Allow-Origin" in stream.headers
