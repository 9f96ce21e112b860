"""Answers a plain read of a board's top ahead of Litestar, which would take most of its time.

`routes/rankings.py` describes it, and takes any request that is out of the ordinary. That is every
one on a site for members, whose guard is Litestar's to run.
"""

import re
from typing import Any

import msgspec
from litestar.types import ASGIApp, Receive, Send

from fivefold.features.boards.rows import TOP
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http import problems
from fivefold_gateway.http.conditional import answering_not_modified
from fivefold_gateway.http.fairness import sharing_fairly
from fivefold_gateway.reads import boards

_TEMPLATE = "/v1/rankings/{rules}/{period}"
_PATH = re.compile(r"/v1/rankings/([a-z0-9_-]+)/(all-time|current|[0-9]{4}-[0-9]{2})")
_LIMITS = {b"": boards.USUAL_LIMIT} | {b"limit=%d" % limit: limit for limit in range(1, 101)}
_OF_A_BOARD = [(b"x-content-type-options", b"nosniff"), (b"content-type", b"application/json")]


def top_boards_first(gateway: Gateway, app: ASGIApp) -> ASGIApp:
    if gateway.access.is_for_members:
        return app
    has_cors = bool(gateway.settings.cors_origins)

    @sharing_fairly
    @answering_not_modified
    async def read(scope: Any, _: Receive, send: Send) -> None:
        rules, period = scope["path_params"].values()
        rules, period = (
            await boards.rules_in_path(gateway.store, rules),
            boards.period_named(period),
        )
        limit = _LIMITS[scope["query_string"]]
        body = await gateway.boards.best_cards(_TEMPLATE, rules, period, limit, TOP)
        await _reply(send, 200, [*_OF_A_BOARD, (b"etag", body.etag.encode())], body.content)

    async def answer(scope: Any, receive: Receive, send: Send) -> None:
        if (
            scope["method"] != "GET"
            or scope["query_string"] not in _LIMITS
            or not (path := _PATH.fullmatch(scope["path"]))
            or (has_cors and b"origin" in dict(scope["headers"]))
        ):
            return await app(scope, receive, send)
        scope["path_template"] = _TEMPLATE
        scope["path_params"] = {"rules": path[1], "period": path[2]}
        try:
            await read(scope, receive, send)
        except Exception as error:
            problem, own = problems.described(error)
            own["Content-Type"] = problems.MEDIA_TYPE
            headers = [(name.lower().encode(), value.encode()) for name, value in own.items()]
            await _reply(send, problem.status, headers, msgspec.json.encode(problem))

    return answer


async def _reply(send: Any, status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> None:
    headers.append((b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
