"""Answers plain moves ahead of Litestar, which would take longer than the move itself.

`routes/commands.py` describes them, and takes any request that is out of the ordinary.
"""

import re
from typing import Any

import msgspec
from litestar.types import ASGIApp, Receive, Send

from fivefold.api import bodies
from fivefold.engine.idempotency import command_id
from fivefold.engine.sender import Awaited
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http import problems
from fivefold_gateway.http.call import as_json, bearer_token, cut_short
from fivefold_gateway.limits import network_of
from fivefold_gateway.pacing import give_way

_BODIES = {"roll": bodies.RollBody, "hold": bodies.HoldBody, "score": bodies.ScoreBody}
_DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    move: msgspec.json.Decoder(body) for move, body in _BODIES.items()
}
_PATH = re.compile(rf"/v1/games/(\w{{20}})/({'|'.join(_BODIES)})")
_OF_A_GAME = [(b"x-content-type-options", b"nosniff"), (b"content-type", b"application/json")]


def moves_first(gateway: Gateway, app: ASGIApp) -> ASGIApp:
    has_cors = bool(gateway.settings.cors_origins)

    async def answer(scope: Any, receive: Receive, send: Send) -> None:
        if scope["method"] == "POST" and (path := _PATH.fullmatch(scope["path"])):
            headers = dict(scope["headers"])
            if (
                len(headers) == len(scope["headers"])
                and not scope["query_string"]
                and not (has_cors and b"origin" in headers)
                and len(headers.get(b"idempotency-key", b"")) <= bodies.MAX_KEY_LENGTH
                and 0 < len(headers.get(b"content-length", b"")) < 4
            ):
                network = network_of(scope["client"][0] if scope.get("client") else "")
                return await _move(gateway, network, path[1], path[2], headers, receive, send)
        return await app(scope, receive, send)

    return answer


async def _move(
    gateway: Gateway,
    network: str,
    game: str,
    move: str,
    headers: dict[bytes, bytes],
    receive: Any,
    send: Any,
) -> None:
    give_way()
    status, added = 200, []
    try:
        token = bearer_token(headers.get(b"authorization", b"").decode("latin-1"))
        caller = await gateway.sessions.authenticate(token)
        gateway.access.check_member(caller)
        player = caller.account.id
        body, part = b"", {"more_body": True}
        while part.get("more_body"):
            if "body" not in (part := await receive()):
                raise cut_short()
            body += part["body"]
        command = bodies.parse(as_json(body), _DECODERS[move]).command()
        key, awaited = headers.get(b"idempotency-key", b"").decode("latin-1"), Awaited()
        hashed = gateway.play.move(player, game, command, key or None, awaited, network)
        added.append((b"fivefold-command", command_id(hashed).encode()))
        reply = await awaited.reply()
        added += _OF_A_GAME
    except Exception as error:
        problem, own = problems.described(error)
        status, reply = problem.status, msgspec.json.encode(problem)
        own["Content-Type"] = problems.MEDIA_TYPE
        added += [(name.lower().encode(), value.encode()) for name, value in own.items()]
    added.append((b"content-length", b"%d" % len(reply)))
    await send({"type": "http.response.start", "status": status, "headers": added})
    await send({"type": "http.response.body", "body": reply})
