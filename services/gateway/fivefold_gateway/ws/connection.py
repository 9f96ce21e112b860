"""One WebSocket's frames in and out. When it cannot keep up, it stops reading."""

import asyncio
from collections import deque

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from fivefold.api.bodies import MAX_BODY_BYTES
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.ws.conversation import Conversation

_TEXT = WSMsgType.TEXT
_CLOSE_SECONDS = 1


class Connection(WSListener):
    _transport: WSTransport

    def __init__(self, gateway: Gateway, address: str) -> None:
        self.writable = asyncio.Event()
        self.writable.set()
        self._gateway = gateway
        self._conversation = Conversation(gateway, self, address)
        self._backlog: deque[bytes] = deque()
        self._fragments: bytearray | None = None
        self._closed = False

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        self._conversation.begin()
        self._gateway.streams.add(self._go_away)
        if self._gateway.dispatcher.closing:
            self._go_away()

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._gateway.streams.discard(self._go_away)
        self._end()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == _TEXT and frame.fin and self._fragments is None:
            self._take(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self.close(WSCloseCode.OK, "")
        elif kind == WSMsgType.BINARY:
            self.close(WSCloseCode.UNSUPPORTED_DATA, "Send JSON in text frames.")
        elif kind in (_TEXT, WSMsgType.CONTINUATION):
            self._take_fragment(frame)

    def pause_writing(self) -> None:
        self.writable.clear()

    def resume_writing(self) -> None:
        self.writable.set()
        self.go_on()

    def send(self, frame: bytes) -> None:
        if not self._closed:
            self._transport.send(_TEXT, frame)

    def go_on(self) -> None:
        """Handles the frames that had to wait."""
        if not self._backlog:
            return
        while self._backlog and not self._must_wait():
            self._conversation.take(self._backlog.popleft())
        if not self._backlog and not self._closed:
            self._transport.underlying_transport.resume_reading()

    def close(self, code: WSCloseCode, reason: str) -> None:
        if not self._closed:
            self._end()
            self._transport.send_close(code, reason.encode())
            self._transport.disconnect()
            # A peer that reads nothing would keep a graceful close waiting.
            abort = self._transport.underlying_transport.abort
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, abort)

    def _go_away(self) -> None:
        self.close(WSCloseCode.GOING_AWAY, "The gateway is stopping. Connect again.")

    def _end(self) -> None:
        self._closed = True
        self._backlog.clear()
        self._conversation.end()

    def _must_wait(self) -> bool:
        return self._conversation.busy or not self.writable.is_set()

    def _take(self, text: bytes) -> None:
        if self._closed:
            return
        if not (self._backlog or self._must_wait()):
            self._conversation.take(text)
            return
        if not self._backlog:
            self._transport.underlying_transport.pause_reading()
        self._backlog.append(text)

    def _take_fragment(self, frame: WSFrame) -> None:
        if (frame.msg_type == _TEXT) != (self._fragments is None):
            self.close(WSCloseCode.PROTOCOL_ERROR, "A fragment is out of place.")
            return
        fragments = self._fragments or bytearray()
        fragments += frame.get_payload_as_bytes()
        self._fragments = None if frame.fin else fragments
        if len(fragments) > MAX_BODY_BYTES:
            self.close(WSCloseCode.MESSAGE_TOO_BIG, f"At most {MAX_BODY_BYTES} bytes.")
        elif frame.fin:
            self._take(bytes(fragments))
