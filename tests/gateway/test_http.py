"""HTTP as real clients speak it. These also notice a change in what uvicorn and picows hide."""

import json
import re
import socket
import sys
from contextlib import ExitStack
from http.client import parse_headers
from urllib.parse import urlsplit

import pytest

from tests.support.players import Visitor
from tests.support.processes import Service
from tests.support.waiting import until

H2C = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABkAAQCAAAA")
WEBSOCKET = ("Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")
OFFERS = {
    "none": (),
    "h2c": H2C,
    "capitals": ("CONNECTION: keep-alive, UPGRADE", "UPGRADE: H2C"),
    "unknown": ("Connection: upgrade", "Upgrade: TLS/1.2, dice", "Upgrade: more"),
    "websocket": ("Connection: Upgrade", "Upgrade: websocket", *WEBSOCKET),
}
STALE = b'{"hold":[0,1,2,3],"expected_version":99}'
WALL = "https://wall.example"
IMPATIENT = """
from fivefold_gateway.http import protocol
protocol.IDLE_SECONDS, protocol.REQUEST_SECONDS = 2, 1
from fivefold_ops.cli import main
main()
"""


class Line:
    """A bare connection."""

    def __init__(self, url):
        self.socket = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30)
        self.file = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def reply(self):
        """Its status and body."""
        status = int(self.file.readline().split()[1])
        return status, self.file.read(int(parse_headers(self.file).get("content-length", 0)))

    def close(self):
        self.file.close()
        self.socket.close()


def head(start, *headers):
    return "\r\n".join([f"{start} HTTP/1.1", "Host: dice", *headers, "", ""]).encode()


def roll(player, game, *headers):
    token = f"Authorization: Bearer {player.token}"
    return head(f"POST /v1/games/{game['id']}/roll", token, *headers)


def length(body):
    return f"Content-Length: {len(body)}"


@pytest.fixture
def dial(site):
    with ExitStack() as stack:

        def connect(url=site.url):
            line = Line(url)
            stack.callback(line.close)
            return line

        yield connect


@pytest.fixture(scope="module")
def impatient(site, tmp_path_factory):
    """A second gateway of the site, with short time limits, and open to one other site."""
    flags, command = (*site.store, "--cors-origins", WALL), (sys.executable, "-c", IMPATIENT)
    with Service(tmp_path_factory.mktemp("impatient"), "gateway", *flags, command=command) as one:
        yield one


@pytest.mark.parametrize("offer", OFFERS.values(), ids=OFFERS)
def test_a_body_counts_whatever_upgrade_is_offered(offer, dial, guest):
    ann, line = guest(), dial()
    game = ann.do("roll", ann.start())
    conflict = (409, ann.post(f"/v1/games/{game['id']}/roll", content=STALE).content)

    line.send(roll(ann, game, *offer, length(STALE)) + STALE)
    assert line.reply() == conflict

    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (STALE[:9], STALE[9:], b""))
    line.send(roll(ann, game, *offer, "Transfer-Encoding: Chunked") + chunks)
    assert line.reply() == conflict

    line.send(roll(ann, game, *offer, length(STALE), "Expect: 100-Continue"))
    assert line.reply() == (100, b"")
    line.send(STALE)
    assert line.reply() == conflict

    hold = b'{"hold":[0,1,2,3]}'
    line.send(
        (roll(ann, game, *offer, length(STALE)) + STALE)
        + (roll(ann, game, *offer, length(hold)) + hold)
        + head("GET /healthz", *H2C, "Connection: CLOSE")
    )
    assert line.reply() == conflict
    turn = json.loads(line.reply()[1])["turn"]
    assert (turn["throws"], turn["held"]) == (2, [0, 1, 2, 3])
    assert (line.reply()[0], line.file.read()) == (200, b"")


@pytest.mark.parametrize(
    ("move", "body", "headers"),
    [
        ("roll", b'{"hold":[0]}', {}),
        ("hold", b'\xef\xbb\xbf {"positions":[1]}\r\n', {}),
        ("score", b'{"box":"chance"}', {"Content-Type": "text/plain"}),
        ("roll", b"", {}),
        ("roll", STALE, {}),
        ("hold", b"", {}),
        ("hold", b'{"positions":[9]}', {}),
        ("score", b'{"box":"chance","extra":1}', {}),
        ("score", b"\xff{", {}),
        ("roll", b"{}", {"Authorization": "Bearer wrong"}),
        ("roll", b"{", {"Authorization": ""}),
    ],
)
def test_a_plain_move_is_answered_as_the_framework_answers_it(move, body, headers, guest):
    """A chunked body is not plain, and its key gives it the first one's reply."""
    ann = guest()
    path = f"/v1/games/{ann.do('roll', ann.start())['id']}/{move}"
    plain, chunked = (
        ann.post(path, content=content, headers={"Idempotency-Key": "twice"} | headers)
        for content in (body, iter([body]))
    )
    assert (plain.status_code, plain.content) == (chunked.status_code, chunked.content)
    assert {**plain.headers, "date": ""} == {**chunked.headers, "date": ""}


def test_a_request_may_come_a_byte_at_a_time(dial, guest):
    ann, line = guest(), dial()
    line.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in roll(ann, ann.start(), *H2C, length(STALE)) + STALE:
        line.send(bytes([byte]))
    assert json.loads(line.reply()[1])["code"] == "version_conflict"


def test_a_trailer_is_not_a_header(dial, guest):
    ann, line = guest(), dial()
    start = head(f"POST /v1/games/{ann.start()['id']}/roll", "Transfer-Encoding: chunked")
    line.send(start + f"0\r\nAuthorization: Bearer {ann.token}\r\n\r\n".encode())
    assert line.reply()[0] == 401


def test_a_command_is_answered_though_nonsense_follows_it(dial, guest):
    ann, line = guest(), dial()
    line.send(roll(ann, ann.start()) + b"nonsense\r\n\r\n")
    assert (line.reply()[0], line.file.read()) == (200, b"")


def test_what_cannot_be_read_is_refused_and_not_carried_out(dial, guest):
    ann = guest()
    game = ann.start()
    for request in (
        roll(ann, game, *H2C, "Transfer-Encoding: chunked") + b"2\r\n{}\r\nnonsense\r\n",
        roll(ann, game, *H2C, "Transfer-Encoding: chunked", "Content-Length: 2") + b"{}",
        head("CONNECT /", *H2C),
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
    ):
        line = dial()
        line.send(request)
        assert line.reply()[0] == 400
    assert ann.do("roll", game)["version"] == 2


def test_endless_headers_are_cut_off(dial):
    line = dial()
    line.send(b"GET / HTTP/1.1\r\nCookie: ")
    with pytest.raises(ConnectionError):
        line.send(b"x" * 32_000_000)


@pytest.mark.parametrize(
    "offer",
    [
        ("Connection: keep-alive, Upgrade", "Upgrade: websocket"),
        ("connection: UPGRADE,keep-alive", "upgrade: WebSocket"),
        ("Connection: Upgrade", "Connection: keep-alive", "Upgrade: h2c, websocket"),
    ],
)
def test_a_websocket_opens_however_its_tokens_are_listed(offer, dial):
    line, ping = dial(), b'{"id":"a","type":"ping"}'
    frame = bytes([0x81, 0x80 | len(ping), 0, 0, 0, 0]) + ping
    line.send(head("GET /v1/ws", *offer, *WEBSOCKET) + frame)
    assert line.reply()[0] == 101
    assert json.loads(line.file.read(line.file.read(2)[1])) == {"id": "a", "ok": True}


def test_head_gives_the_status_and_headers_of_get(impatient, guest):
    ann = guest()
    game = ann.start()["id"]
    paths = {
        200: [
            *("/", "/docs", "/dashboard", "/static/css/base.css", "/openapi.json", "/healthz"),
            *("/readyz", "/v1/rules", "/v1/me", f"/v1/games/{game}", f"/v1/games/{game}/stream"),
            *("/v1/me/stream", "/v1/results/stream", "/v1/rankings/general/current/stream"),
        ],
        400: ["/v1/results?limit=0"],
        404: ["/nowhere", "/static/nothing", "/v1/games/none", "/schema", "/schema/openapi.json"],
        405: ["/v1/guests"],
    }

    def summary(reply):
        varying = ("date", "transfer-encoding")
        return reply.status_code, {k: v for k, v in reply.headers.items() if k not in varying}

    with Visitor(impatient.url) as client:
        client.headers.update({"Origin": WALL, "Authorization": f"Bearer {ann.token}"})
        until(lambda: client.get("/readyz").is_success)
        for status, path in [(code, one) for code in paths for one in paths[code]]:
            with client.stream("GET", path) as got:
                assert (got.status_code, got.headers["Access-Control-Allow-Origin"]) == (
                    status,
                    WALL,
                )
            assert summary(client.head(path)) == summary(got), path
        unchanged = {"If-None-Match": client.head("/").headers["ETag"]}
        assert client.head("/", headers=unchanged).status_code == 304
        until(lambda: "fivefold_gateway_subscribers 0.0" in client.get("/metrics").text)
    assert not [line for line in impatient.log() if line["level"] == "error"]


def test_every_path_answers_options(visitor):
    for path in visitor.read("/openapi.json")["paths"]:
        reply = visitor.options(re.sub(r"\{\w+\}", "1", path))
        assert reply.status_code == 401 or (reply.status_code, reply.content) == (204, b""), path


def test_head_is_allowed_but_not_described(visitor):
    assert visitor.options("/v1/rules").headers["Allow"] == "GET, HEAD, OPTIONS"
    paths = visitor.read("/openapi.json")["paths"]
    assert {method for path in paths.values() for method in path} == {
        "patch",
        "get",
        "post",
        "put",
        "delete",
    }


def test_a_connection_that_finishes_no_request_is_closed(impatient, dial, guest):
    ann = guest()
    game = ann.start()
    stream = dial(impatient.url)
    stream.send(head(f"GET /v1/games/{game['id']}/stream"))
    with Visitor(impatient.url) as client, client.socket() as websocket:
        beginnings = [
            b"",
            b"GET / HTTP/1.1\r\nHost: di",
            roll(ann, game, length(STALE)) + STALE[:5],
            roll(ann, game, *H2C, "Transfer-Encoding: chunked") + b"2\r\n{}\r\n",
            head("GET /healthz") + b"GET /hea",
        ]
        lines = [dial(impatient.url) for _ in beginnings]
        for line, beginning in zip(lines, beginnings, strict=True):
            line.send(beginning)
        # Bytes that come after the reply, and begin no request.
        for request, late in ((head("GET /healthz"), b"\r\n"), (head("PUT /", length("x")), b"x")):
            lines.append(line := dial(impatient.url))
            line.send(request)
            line.reply()
            line.send(late)
        dripping = dial(impatient.url)
        dripping.send(b"GET / HTTP/1.1\r\nCookie: ")
        with pytest.raises(ConnectionError):
            until(lambda: dripping.send(b"x"))
        for line in lines:
            line.file.read()

        assert ann.do("roll", game)["version"] == 2
        assert any(b"DiceRolled" in text for text in stream.file)
        assert websocket.ask("ping")["ok"]
    assert not [line for line in impatient.log() if line["level"] == "error"]
