"""Reading and watching games."""

import asyncio
from typing import Annotated

from litestar import Router, get
from litestar.params import QueryParameter
from litestar.response.base import ASGIResponse

from fivefold.api import events, views
from fivefold.api.rule_sets import public_rules
from fivefold.features.games.publish import public_events
from fivefold.features.games.state import fold
from fivefold.features.rule_sets import catalogue
from fivefold_gateway.http.call import (
    After,
    Call,
    Id,
    LastEventId,
    Limit,
    ListCursor,
    RulesId,
    maybe_signed_in,
    resumed_after,
)
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads import games
from fivefold_gateway.routes.commands import start


@get("/rules")
async def list_rules(request: Call) -> views.Page[views.Rules]:
    """The rule sets, and how each scores."""
    items = []
    for one in (await catalogue.read_all(request.gateway.store)).values():
        items.append(public_rules(one.rules, one.retired))
        # A set's examples are worked out when it is first shown.
        await asyncio.sleep(0)
    return views.Page(items)


@get("/rules/{rules:str}")
async def read_rules(request: Call, rules: RulesId) -> views.Rules:
    """One rule set, and how it scores."""
    listed = await catalogue.named(request.gateway.store, rules)
    return public_rules(listed.rules, listed.retired)


@get("/games")
async def games_in_play(
    request: Call, limit: Limit = 20, cursor: ListCursor = ""
) -> views.Page[views.Game]:
    """Duels and tables in play, to watch; the most recently offered first."""
    return await request.gateway.game_lists.in_play(cursor, limit)


@get("/games/{id:str}")
async def read_game(
    request: Call,
    id: Id,
    at: Annotated[
        int | None,
        QueryParameter(ge=1, le=2**31, description="Gives the game as it stood at this version."),
    ] = None,
) -> views.Game:
    """A game, now or at a version."""
    return await games.as_it_stood(request.gateway.store, *await request.history(id), at)


@get("/games/{id:str}/events")
async def read_events(request: Call, id: Id, after: After = 0) -> views.Events:
    """A game's events."""
    return views.Events(public_events(*await request.history(id), after))


@get("/games/{id:str}/stream", guards=[maybe_signed_in], opt={"streams": events.Event})
async def stream_game(
    request: Call, id: Id, after: After = 0, last: LastEventId = None
) -> ASGIResponse:
    """Each event once, in order, with its version as id. It ends with the game."""
    after = resumed_after(last, after)
    game, history = await request.history(id)
    if after >= len(history) and fold(game, history).ended:
        # This is how a browser's EventSource is told not to come back.
        return ASGIResponse(status_code=204)
    return EventStream(request, request.gateway.hub.game(game, after))


# Litestar needs all of a path's methods in one router, so `start` is listed here.
ROUTES = Router(
    "/v1",
    route_handlers=[
        start,
        games_in_play,
        list_rules,
        read_rules,
        read_game,
        read_events,
        stream_game,
    ],
    tags=["games"],
)
