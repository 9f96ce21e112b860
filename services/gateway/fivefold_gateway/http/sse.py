"""Server-sent events, with heartbeats, that end when the session or the gateway does."""

import asyncio

from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send

from fivefold.api.problems import Refusal
from fivefold.store.errors import StoreDown
from fivefold_gateway.http.call import Call
from fivefold_gateway.live.topic import Message, Messages, deliver

MEDIA_TYPE = "text/event-stream"
HEARTBEAT_SECONDS = 15


class EventStream(ASGIResponse):
    def __init__(self, call: Call, messages: Messages) -> None:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(media_type=MEDIA_TYPE, headers=headers, status_code=200)
        del self.headers["content-length"]
        self._gateway = call.gateway
        self._holder = call.holder
        self._address = call.network
        self._messages = messages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._gateway.budget.streaming(scope["state"]["claim"], self._address):
            await super().__call__(scope, receive, send)

    async def send_body(self, send: Send, receive: Receive) -> None:
        async def write(chunk: bytes, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": chunk, "more_body": more})

        async def push(some: list[Message]) -> None:
            await write(b"".join([message.sse for message in some]))

        async def hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        await write(b"retry: 1000\n\n")
        pumping = asyncio.create_task(deliver(self._messages, push))
        leaving = asyncio.create_task(hang_up())

        def end() -> None:
            pumping.cancel()

        release = self._gateway.sessions.guard(self._holder, end) if self._holder else end
        self._gateway.streams.add(end)
        leaving.add_done_callback(lambda _: end())
        try:
            while not (await asyncio.wait([pumping], timeout=HEARTBEAT_SECONDS))[0]:
                await write(b":\n\n")
        finally:
            self._gateway.streams.discard(end)
            release()
            pumping.cancel()
            leaving.cancel()
        await write(b"", more=False)
        error = None if pumping.cancelled() else pumping.exception()
        # The client connects again, and is told then.
        if error and not isinstance(error, StoreDown | Refusal):
            raise error
