"""Middleware that gives each JSON read an `ETag`, and answers 304 to a client that has it.

The route runs first, with its guards, so a tag tells nobody more than the reply would.
"""

from collections.abc import Awaitable
from typing import Any

from litestar import MediaType, Response
from litestar.types import ASGIApp, Receive, Send

from fivefold_gateway.tagged import Tagged, is_known

# No proxy may keep a reply, which may be for members or for a private game's players. A browser
# may, if it asks each time whether the reply still holds.
_CACHE_CONTROL = (b"cache-control", b"private, no-cache")
_OF_THE_BODY = (b"content-length", b"content-type")


def reply_with(body: Tagged) -> Response[Any]:
    """Replies with JSON that is encoded and tagged already."""
    return Response(body.content, media_type=MediaType.JSON, headers={"ETag": body.etag})


def answering_not_modified(app: ASGIApp) -> ASGIApp:
    def handle(scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        return app(scope, receive, _tagging(scope, send) if scope["method"] == "GET" else send)

    return handle


def _tagging(scope: Any, send: Send) -> Send:
    start: Any = None

    async def send_tagged(message: Any) -> None:
        nonlocal start
        if message["type"] == "http.response.start" and _takes_tag(message):
            start = message
            return
        if start:
            headers = start["headers"] = [*start["headers"], _CACHE_CONTROL]
            if not (etag := dict(headers).get(b"etag")):
                etag = Tagged.of(message["body"]).etag.encode()
                headers.append((b"etag", etag))
            known = b",".join(value for name, value in scope["headers"] if name == b"if-none-match")
            if is_known(etag.decode(), known.decode("latin-1")):
                start["status"], message["body"] = 304, b""
                start["headers"] = [one for one in headers if one[0] not in _OF_THE_BODY]
            await send(start)
        await send(message)

    return send_tagged


def _takes_tag(start: Any) -> bool:
    """A stream has no length, and a route that says how it may be cached is left alone."""
    headers = dict(start["headers"])
    return (
        start["status"] == 200
        and headers.get(b"content-type") == b"application/json"
        and b"content-length" in headers
        and b"cache-control" not in headers
    )
