"""uvicorn's HTTP/1.1 protocol, mended so that a request is carried out as sent or not at all.

By itself it drops the body of a request that offers an upgrade, and waits for ever for a request
that never ends. It has no setting for either, so this builds on its unpublished attributes.
It also enters each connection in the gateway's budget.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

import httptools
from uvicorn.middleware.proxy_headers import _TrustedHosts
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from fivefold_gateway.budget import PROXIES, Budget, Claim
from fivefold_gateway.limits import network_of

IDLE_SECONDS = 75
"""How long a connection may go without a request."""
REQUEST_SECONDS = 30
"""From a request's first byte to its last."""
MAX_HEAD_BYTES = 64 * 1024

TakeOver = Callable[[asyncio.Transport, str, bytes], None]
"""Gets a connection that asks for a WebSocket, its client's address, and all that it has sent."""


def http_protocol(
    websocket: TakeOver, budget: Budget, trusted_proxies: Sequence[str]
) -> type[asyncio.Protocol]:
    proxies = _TrustedHosts(list(trusted_proxies))

    class Protocol(_HttpProtocol):
        def __init__(self, **given: Any) -> None:
            super().__init__(**given)
            self._take_over, self._budget, self._proxies = websocket, budget, proxies

    return Protocol


class _HttpProtocol(HttpToolsProtocol):
    _take_over: TakeOver
    _budget: Budget
    _proxies: _TrustedHosts
    _in_head = _in_request = _unreadable = False
    _head_bytes = 0
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.timeout_keep_alive_task = self.loop.call_later(IDLE_SECONDS, transport.close)
        self._peer = self.client[0] if self.client else ""
        address = PROXIES if self._peer in self._proxies else network_of(self._peer)
        self._claim = Claim(address, close=transport.abort, has_token=self._has_token)
        # Each request gets a copy of this as its `state`.
        self.app_state = {"claim": self._claim}
        self._budget.admit(self._claim)

    def connection_lost(self, exc: Exception | None) -> None:
        self._budget.release(self._claim)
        self._stop_timer()
        self._unset_keepalive_if_required()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        while data and not self._unreadable:
            try:
                self.parser.feed_data(data)
                break
            except httptools.HttpParserUpgrade as upgrade:
                data = self._answer_upgrade(data[upgrade.args[0] :])
            except httptools.HttpParserError:
                self._refuse("Invalid HTTP request received.")
        if self._in_request:
            if self._in_head and self._head_bytes > MAX_HEAD_BYTES:
                self._refuse("The request's headers are too long.")
            self._timer = self._timer or self.loop.call_later(REQUEST_SECONDS, self._time_out)

    def on_message_begin(self) -> None:
        self._in_head = self._in_request = True
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_head = False
        if not self.parser.should_upgrade():
            self._unset_keepalive_if_required()
            super().on_headers_complete()
            self.headers = []  # Trailers land here, and must not pass for headers.

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._in_request = False
            self._stop_timer()
            super().on_message_complete()

    def _answer_upgrade(self, rest: bytes) -> bytes:
        """Handles an upgrade, at whose headers the parser stops.

        Returns the bytes to parse next.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            self._refuse("This is not a proxy.")
            return b""
        offers = b",".join(value for name, value in self.headers if name == b"upgrade")
        wanted = b"websocket" in (offer.strip() for offer in offers.lower().split(b","))
        start = b"%s %s HTTP/%s\r\n" % (method, self.url, version)
        if wanted and (method, version) == (b"GET", b"1.1") and not self._owes_reply():
            # picows takes these two only as single tokens; Firefox sends `keep-alive, Upgrade`.
            plain = b"connection: upgrade\r\nupgrade: websocket\r\n"
            sent = start + plain + self._headers_but(b"upgrade", b"connection") + rest
            self._let_go()
            self._take_over(self.transport, self._client_address(), sent)
            return b""
        # A server may ignore an upgrade (RFC 9110, 7.8), so the request is read again without it.
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own.
        return start + self._headers_but(b"upgrade") + rest

    def _headers_but(self, *names: bytes) -> bytes:
        return (
            b"".join(b"%s: %s\r\n" % one for one in self.headers if one[0] not in names) + b"\r\n"
        )

    def _client_address(self) -> str:
        """Works out the client's address as uvicorn would, which it does not for an upgrade."""
        host = ""
        if self._peer in self._proxies:
            hops = b",".join(value for name, value in self.headers if name == b"x-forwarded-for")
            host, _ = self._proxies.get_trusted_client_address(hops.decode("latin-1"))
        return network_of(host or self._peer)

    def _has_token(self) -> bool:
        return bool(self.cycle) and b"authorization" in dict(self.cycle.scope["headers"])

    def _let_go(self) -> None:
        self._budget.release(self._claim)
        self._in_request = False
        self._stop_timer()
        self._unset_keepalive_if_required()
        self.connections.discard(self)

    def _owes_reply(self) -> bool:
        """Says whether an earlier, complete request on this connection is still unanswered."""
        cycle = self.cycle
        return bool(
            self.pipeline or (cycle and not cycle.more_body and not cycle.response_complete)
        )

    def _refuse(self, reason: str) -> None:
        self._unreadable = True
        if self._owes_reply():
            # A 400 now would pass for the reply to that request, which is being carried out.
            self.shutdown()
        elif self.cycle and self.cycle.more_body and self.cycle.response_started:
            self.transport.close()
        else:
            self.send_400_response(reason)

    def _time_out(self) -> None:
        if self._owes_reply():
            # The rest may be unread only because pipelined requests wait their turn.
            self._timer = self.loop.call_later(REQUEST_SECONDS, self._time_out)
        else:
            self.transport.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
