"""Middleware that paces every GET, and says whose request it is to the queues of slow jobs."""

import time
from collections.abc import Awaitable
from typing import Any

from litestar.types import ASGIApp, Receive, Send

from fivefold.api.problems import Refusal
from fivefold_gateway import offload
from fivefold_gateway.pacing import give_way, paced

LONGEST_WAIT_SECONDS = 20


def sharing_fairly(app: ASGIApp) -> ASGIApp:
    def handle(scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        offload.client_address.set(scope["client"][0] if scope["client"] else "")
        if scope["method"] != "GET":
            give_way()
            return app(scope, receive, send)
        return paced(scope["path_template"], read(time.monotonic(), scope, receive, send))

    async def read(arrived: float, scope: Any, receive: Receive, send: Send) -> None:
        # Its client has probably left, and a backlog of such reads would have no end.
        if time.monotonic() - arrived > LONGEST_WAIT_SECONDS:
            raise Refusal("unavailable", "The server has too much to read. Ask again in a moment.")
        await app(scope, receive, send)

    return handle
