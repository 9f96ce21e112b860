"""Tournaments. Reading and watching them is public."""

from typing import Annotated, cast

from litestar import Response, Router, get, post
from litestar.params import QueryParameter
from litestar.response.base import ASGIResponse
from msgspec import Raw

from fivefold.api import views
from fivefold.api.problems import Refusal
from fivefold.api.tournaments import (
    Tournament,
    TournamentBody,
    TournamentEvent,
    TournamentEvents,
    TournamentStatus,
    TournamentSummary,
)
from fivefold.engine.idempotency import new_key
from fivefold.features.moderation import tournaments
from fivefold.features.tournaments import lists, use_cases
from fivefold.features.tournaments.commands import Cancel, Join
from fivefold_gateway.http.call import (
    After,
    Call,
    Id,
    Key,
    LastEventId,
    Limit,
    ListCursor,
    maybe_signed_in,
    resumed_after,
    signed_in,
)
from fivefold_gateway.http.sse import EventStream


@post("/tournaments", guards=[signed_in])
async def organise(request: Call, data: TournamentBody, key: Key = None) -> Response[Tournament]:
    """Makes a tournament. It needs a registered player, and organising is not joining."""
    gateway, terms = request.gateway, use_cases.terms_in(data)
    key = key or new_key()
    async with gateway.play.room.taken(request.network, f"tournament {request.player} {key}"):
        await gateway.limits.take("tournaments", request.player)
        made = await use_cases.create(
            gateway.store, gateway.dispatcher, request.user.account, terms, key
        )
    return Response(await shown(request, made), headers={"Location": f"/v1/tournaments/{made}"})


@post("/tournaments/{id:str}/join", status_code=200, guards=[signed_in])
async def join_tournament(request: Call, id: Id) -> Tournament:
    """Joins one that has not started. Sending it again is harmless.

    Until the start, `standings` in the reply has only the first 50 rows and your own.
    """
    gateway, tournament = request.gateway, _acting_on(request, id)
    async with gateway.play.room.taken(request.network, f"entry {request.player} {tournament}"):
        try:
            await use_cases.ask(gateway.dispatcher, tournament, request.player, Join())
        except Refusal as refusal:
            # Someone who has been banned or erased keeps nobody out.
            is_full = refusal.code == "tournament_full"
            if not (
                is_full and await gateway.tournaments.drop_barred(gateway.dispatcher, tournament)
            ):
                raise
            await use_cases.ask(gateway.dispatcher, tournament, request.player, Join())
    return await _shown_briefly(request, tournament)


@post("/tournaments/{id:str}/leave", status_code=200, guards=[signed_in])
async def leave_tournament(request: Call, id: Id) -> Tournament:
    """Leaves it, and gives up your game in it. After its start there is no way back.

    Until the start, `standings` in the reply has only the first 50 rows.
    """
    gateway, tournament = request.gateway, _acting_on(request, id)
    await use_cases.leave(gateway.tournaments.state, gateway.dispatcher, tournament, request.player)
    return await _shown_briefly(request, tournament)


@post("/tournaments/{id:str}/start", status_code=200, guards=[signed_in])
async def start_tournament(request: Call, id: Id) -> Tournament:
    """Starts it now, and its first round. Only its organiser may."""
    store, sender = request.gateway.store, request.gateway.dispatcher
    await use_cases.start(store, sender, tournament := _acting_on(request, id), request.player)
    await use_cases.until_paired(store, tournament)
    return await shown(request, id)


@post("/tournaments/{id:str}/cancel", status_code=200, guards=[signed_in])
async def cancel_tournament(request: Call, id: Id) -> Tournament:
    """Ends it with no winner. Only its organiser may. Games in play go on as plain duels."""
    await use_cases.ask(
        request.gateway.dispatcher, _acting_on(request, id), request.player, Cancel()
    )
    return await shown(request, id)


@get("/tournaments")
async def list_tournaments(
    request: Call,
    status: Annotated[
        TournamentStatus | None, QueryParameter(description="Which tournaments.")
    ] = None,
    game: Annotated[str | None, QueryParameter(description="A game's id.")] = None,
    limit: Limit = 20,
    cursor: ListCursor = "",
) -> views.Page[TournamentSummary]:
    """Tournaments, the newest first. With `game`, only the one that waits for that game."""
    if game is not None:
        waiting = await tournaments.waiting_for(request.gateway.store, game.strip().lower())
        return views.Page([one for one in waiting if status in (None, one.status)], None)
    return await tournaments.page(request.gateway.store, status or lists.ALL, cursor, limit)


@get("/tournaments/{id:str}")
async def read_tournament(request: Call, id: Id) -> Tournament:
    """A tournament, with its rounds and standings."""
    return await shown(request, id)


@get("/tournaments/{id:str}/events")
async def read_tournament_events(request: Call, id: Id, after: After = 0) -> TournamentEvents:
    """A tournament's events."""
    store, tournament = request.gateway.store, use_cases.id_in(id)
    events, _ = await use_cases.events_after(store, tournament, after)
    return TournamentEvents(await tournaments.public_events(store, tournament, events, after))


@get("/tournaments/{id:str}/stream", guards=[maybe_signed_in], opt={"streams": TournamentEvent})
async def stream_tournament(
    request: Call, id: Id, after: After = 0, last: LastEventId = None
) -> ASGIResponse:
    """Each event once, in order, with its version as id. It ends with the tournament."""
    tournament, after = use_cases.id_in(id), resumed_after(last, after)
    events, has_ended = await use_cases.events_after(request.gateway.store, tournament, after)
    if has_ended and not events:
        return ASGIResponse(status_code=204)
    return EventStream(request, request.gateway.hub.tournament(tournament, after))


def _acting_on(request: Call, typed: str) -> str:
    request.gateway.limits.take_command(request.player)
    return use_cases.id_in(typed)


async def shown(request: Call, typed: str) -> Tournament:
    return cast(Tournament, Raw(await request.gateway.tournaments.read(use_cases.id_in(typed))))


async def _shown_briefly(request: Call, tournament: str) -> Tournament:
    reply = await request.gateway.tournaments.read_briefly(tournament, request.player)
    return cast(Tournament, Raw(reply))


ROUTES = Router(
    "/v1",
    route_handlers=[
        organise,
        join_tournament,
        leave_tournament,
        start_tournament,
        cancel_tournament,
        list_tournaments,
        read_tournament,
        read_tournament_events,
        stream_tournament,
    ],
    tags=["tournaments"],
)
