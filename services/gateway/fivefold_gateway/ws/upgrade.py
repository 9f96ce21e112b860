"""Hands a connection that asks for a WebSocket to picows.

Through ASGI each frame costs tasks and queues; picows calls a listener straight from the read.
Its public API serves only a port of its own, so this makes its unpublished protocol directly.
"""

import asyncio
import logging
from functools import partial
from typing import Any

import msgspec
import picows
from picows.picows import WSProtocol  # type: ignore[attr-defined]

from fivefold.api.bodies import MAX_BODY_BYTES
from fivefold.api.problems import Refusal
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http.queries import check_query
from fivefold_gateway.ws.connection import Connection

PATH = b"/v1/ws"

_HANDSHAKE_SECONDS = 5
_PING_SECONDS = 20
_READ_BUFFER = 4096


def take_over(gateway: Gateway, transport: asyncio.Transport, address: str, data: bytes) -> None:
    """Hands the connection to picows. `data` is the handshake and any bytes after it."""
    patience = min(_PING_SECONDS, gateway.settings.send_timeout)
    protocol = WSProtocol(
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=partial(_route, gateway, address),
        logger=logging.getLogger("picows"),
        disconnect_on_exception=True,
        websocket_handshake_timeout=_HANDSHAKE_SECONDS,
        enable_auto_ping=True,
        auto_ping_idle_timeout=patience,
        auto_ping_reply_timeout=patience,
        auto_ping_strategy=picows.WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=True,
        max_frame_size=MAX_BODY_BYTES,
        extra_headers=None,
        read_buffer_init_size=_READ_BUFFER,
    )
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    while data and not transport.is_closing():
        buffer = protocol.get_buffer(len(data))
        size = min(len(buffer), len(data))
        buffer[:size], data = data[:size], data[size:]
        protocol.buffer_updated(size)


def _route(gateway: Gateway, address: str, request: picows.WSUpgradeRequest) -> Any:
    path, _, query = request.path.partition(b"?")
    try:
        if path.rstrip(b"/") != PATH:
            raise Refusal("not_found", "The WebSocket is at /v1/ws.")
        check_query(query)
        return Connection(gateway, address)
    except Refusal as refusal:
        problem = refusal.problem()
    response = picows.WSUpgradeResponse.create_error_response(
        problem.status, msgspec.json.encode(problem), {"Content-Type": "application/problem+json"}
    )
    return picows.WSUpgradeResponseWithListener(response, None)
