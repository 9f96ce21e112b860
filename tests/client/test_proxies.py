"""The Python client, where something other than Fivefold answers."""

import asyncio
import json
import time
from contextlib import aclosing, asynccontextmanager
from email.utils import formatdate

import pytest

from fivefold.client import Client, Refusal

PLAYER = {"id": "p", "name": "Ann", "guest": False, "bot": False}
OWN = (200, "{}", "Content-Type: application/json")
STREAM = (200, f"data: {json.dumps(PLAYER)}\n\n", "Content-Type: text/event-stream")
PAGE = (200, "<h1>Sign in to the Wi-Fi</h1>", "Content-Type: text/html")


@asynccontextmanager
async def answered_with(*replies, patience=20):
    """A client whose requests get these replies in turn. It must ask for them all."""
    left = list(replies)

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        status, body, *headers = left.pop(0)
        head = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body)}", "Connection: close"]
        writer.write("\r\n".join([*head, *headers, "", body]).encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        url = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with Client(url, "token", patience=patience) as client:
            yield client
    assert not left


async def first_name(client):
    async with aclosing(client.watch_names()) as players:
        return (await anext(players)).name


@pytest.mark.parametrize(
    "reply",
    [(429, "Slow down"), (404, '{"code": "not_found"}'), (403, "Denied"), (302, ""), PAGE],
)
def test_a_proxys_reply_is_tried_again_and_ends_no_subscription(reply):
    async def main():
        async with answered_with(OWN, reply, OWN, reply, STREAM) as client:
            assert [await client.my_data(), await client.my_data()] == [{}, {}]
            assert await first_name(client) == "Ann"

    asyncio.run(main())


def test_a_proxys_429_says_how_long_to_wait_also_to_the_socket():
    waits = ["7", "7", formatdate(time.time() + 10**6, usegmt=True), "soon"]

    async def main():
        replies = [(429, "", f"Retry-After: {wait}") for wait in waits]
        async with answered_with(*replies, patience=0) as client:
            calls = [client.start("general"), client.me(), client.me(), client.me()]
            for call, seconds in zip(calls, [7, 7, 3600, None], strict=True):
                with pytest.raises(Refusal, match="rate_limited") as raised:
                    await call
                assert raised.value.retry_after == seconds

    asyncio.run(main())


@pytest.mark.parametrize("reply", [(404, "Not here"), PAGE])
def test_a_url_at_which_fivefold_has_never_answered_fails_at_once(reply):
    async def main():
        async with answered_with(reply, reply) as client:
            for call in (Client.me, first_name):
                with pytest.raises(ConnectionError, match="Check the URL"):
                    await call(client)

    asyncio.run(main())


def test_a_url_with_no_scheme_is_https_except_on_this_host(monkeypatch):
    # httpx by itself cannot make a client with these.
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.example")
    for host in ("dice.example", "10.0.0.7:8000/dice", "localhost.example", "127.0.0.1.example"):
        assert Client(host).url == f"https://{host}"
    for host in ("localhost", "127.0.0.1:8000/dice", "[::1]:8000"):
        assert Client(host).url == f"http://{host}"
