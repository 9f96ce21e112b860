"""Hands a connection that asks for a WebSocket from uvicorn to picows.

Through ASGI each frame costs tasks and queues; picows calls a listener straight from the read.
"""

import asyncio
import logging
from typing import Any

import msgspec
import picows
from picows.picows import WSProtocol  # type: ignore[attr-defined]
from uvicorn.server import ServerState

from fivefold.api.bodies import MAX_BODY_BYTES
from fivefold.api.problems import Refusal
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.ws.connection import Connection

PATH = b"/v1/ws"

_HANDSHAKE_SECONDS = 5
_PING_SECONDS = 20
_READ_BUFFER = 4096


def upgrade_protocol(gateway: Gateway) -> type[asyncio.Protocol]:
    class Upgrade(asyncio.Protocol):
        """uvicorn makes one for each upgrade, and gives it the request again as bytes."""

        def __init__(self, server_state: ServerState, **_: Any) -> None:
            self._open: set[Any] = server_state.connections

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self._transport = transport

        def data_received(self, data: bytes) -> None:
            patience = min(_PING_SECONDS, gateway.settings.send_timeout)
            protocol = WSProtocol(
                *(None, None, False, self._route, logging.getLogger("picows"), True),
                *(_HANDSHAKE_SECONDS, True, patience, patience),
                *(picows.WSAutoPingStrategy.PING_WHEN_IDLE, True, MAX_BODY_BYTES, None),
                _READ_BUFFER,
            )
            self._transport.set_protocol(protocol)
            protocol.connection_made(self._transport)
            while data and not self._transport.is_closing():
                buffer = protocol.get_buffer(len(data))
                size = min(len(buffer), len(data))
                buffer[:size], data = data[:size], data[size:]
                protocol.buffer_updated(size)

        def _route(self, request: picows.WSUpgradeRequest) -> Any:
            if request.path.partition(b"?")[0].rstrip(b"/") == PATH:
                return Connection(gateway, self._open)
            problem = Refusal("not_found", "The WebSocket is at /v1/ws.").problem()
            response = picows.WSUpgradeResponse.create_error_response(
                404, msgspec.json.encode(problem), {"Content-Type": "application/problem+json"}
            )
            return picows.WSUpgradeResponseWithListener(response, None)

    return Upgrade
