"""Commands over HTTP."""

from typing import cast

from litestar import Response, Router
from msgspec import Raw, json

from fivefold.api import bodies
from fivefold.api.views import Game
from fivefold.engine import idempotency
from fivefold.engine.sender import Awaited
from fivefold.features.games.commands import Move, Start
from fivefold_gateway import rematches
from fivefold_gateway.http.call import Call, CommandRoute, Id, Key, signed_in


@CommandRoute("/games", guards=[signed_in])
async def start(request: Call, data: bodies.StartBody, key: Key = None) -> Response[Game]:
    """Starts a solo game."""
    return await _start(request, data.command(), key)


@CommandRoute("/challenges")
async def challenge(request: Call, data: bodies.ChallengeBody, key: Key = None) -> Response[Game]:
    """Invites one opponent to a duel, or two or three to a table."""
    return await _start(request, data.command(), key)


@CommandRoute("/games/{id:str}/roll", status_code=200)
async def roll(request: Call, id: Id, data: bodies.RollBody, key: Key = None) -> Response[Game]:
    """Throws the dice that are not held. With `hold` it is a hold and a roll, both or neither."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/hold", status_code=200)
async def hold(request: Call, id: Id, data: bodies.HoldBody, key: Key = None) -> Response[Game]:
    """Sets the whole held set, by position from 0 to 4."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/score", status_code=200)
async def score(request: Call, id: Id, data: bodies.ScoreBody, key: Key = None) -> Response[Game]:
    """Fills a box and ends the turn. A box that gives 0 needs `cross_off`."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/accept", status_code=200)
async def accept(request: Call, id: Id, data: bodies.AcceptBody, key: Key = None) -> Response[Game]:
    """Accepts a challenge. Play starts when all have."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/decline", status_code=200)
async def decline(
    request: Call, id: Id, data: bodies.DeclineBody, key: Key = None
) -> Response[Game]:
    """Ends a challenge before play starts. The challenger may too."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/forfeit", status_code=200)
async def forfeit(
    request: Call, id: Id, data: bodies.ForfeitBody, key: Key = None
) -> Response[Game]:
    """Gives up, on or off turn."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/claim", status_code=200)
async def claim(request: Call, id: Id, data: bodies.ClaimBody, key: Key = None) -> Response[Game]:
    """Forfeits the player whose turn has run past its deadline."""
    return await _move(request, id, data.command(), key)


@CommandRoute("/games/{id:str}/rematch", status_code=200)
async def rematch(request: Call, id: Id, data: bodies.RematchBody) -> Game:
    """Offers an ended game's players another on the same terms, or accepts their offer.

    While that game is open, everyone who asks gets the same one, so it needs no idempotency key.
    """
    return await rematches.rematch(
        request.gateway, request.player, request.network, id, data.expires_in
    )


async def _start(request: Call, command: Start, key: str | None) -> Response[Game]:
    answer = Awaited()
    hashed = await request.gateway.play.start(
        request.player, command, key or None, answer, network=request.network
    )
    response = await _reply(request, hashed, answer)
    game = json.decode(cast(Raw, response.content))["id"]
    response.headers["Location"] = f"/v1/games/{game}"
    return response


async def _move(request: Call, game: str, command: Move, key: str | None) -> Response[Game]:
    answer = Awaited()
    hashed = request.gateway.play.move(
        request.player, game, command, key or None, answer, network=request.network
    )
    return await _reply(request, hashed, answer)


async def _reply(request: Call, hashed: bytes, answer: Awaited) -> Response[Game]:
    command = request.scope["state"]["command"] = idempotency.command_id(hashed)
    return Response(encoded_game(await answer.reply()), headers={"Fivefold-Command": command})


def encoded_game(game: bytes) -> Game:
    """The game service's JSON goes out as it is."""
    return cast(Game, Raw(game))


ROUTES = Router(
    "/v1",
    route_handlers=[challenge, roll, hold, score, accept, decline, forfeit, claim, rematch],
    guards=[signed_in],
    tags=["commands"],
)
