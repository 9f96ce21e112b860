"""HEAD, wherever GET works. No route lists it, so it stays out of the API's description."""

from typing import Any

from litestar.types import ASGIApp, Message, Receive, Send


def answering_head(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Any, receive: Receive, send: Send) -> None:
        if scope["method"] == "HEAD":
            scope, send = scope | {"method": "GET"}, _without_body(send)
        elif scope["method"] == "OPTIONS":
            send = _allowing_head(send)
        await app(scope, receive, send)

    return answer


def _without_body(send: Send) -> Send:
    async def send_head(message: Message) -> None:
        if message["type"] == "http.response.start":
            await send(message)
            # To a stream, the end of the response looks like a client that has left.
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    return send_head


def _allowing_head(send: Send) -> Send:
    async def send_options(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [
                (name, value.replace(b"GET", b"GET, HEAD") if name == b"allow" else value)
                for name, value in message["headers"]
            ]
        await send(message)

    return send_options
