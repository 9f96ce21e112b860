"""Other players' profiles. All of it is public."""

from typing import Annotated, Literal

from litestar import Router, get
from litestar.params import QueryParameter
from litestar.response.base import ASGIResponse
from msgspec.structs import asdict

from fivefold.api import views
from fivefold.api.problems import invalid
from fivefold.features.moderation.tournaments import cups_of
from fivefold.features.players import accounts
from fivefold.features.players.profiles import most_played, read_rivals
from fivefold.features.players.search import search
from fivefold_gateway.accounts.lookup import account_named
from fivefold_gateway.http.call import (
    Call,
    Cursor,
    Id,
    Limit,
    ListCursor,
    NameQuery,
    maybe_signed_in,
)
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads.players import profiles
from fivefold_gateway.routes.sign_in import register

MAX_IDS = 100


@get("/players")
async def find_players(
    request: Call,
    name: NameQuery = "",
    ids: Annotated[
        str,
        QueryParameter(max_length=4096, description="Up to 100 players' ids, separated by commas."),
    ] = "",
    limit: Limit = 20,
    cursor: Cursor = "",
) -> views.Page[views.Profile]:
    """Registered players and bots by name, or any players by id. Unknown ids are left out."""
    store, following = request.gateway.store, None
    if ids:
        wanted = [player.strip().lower() for player in ids.split(",")]
        if len(wanted) > MAX_IDS:
            raise invalid("ids", f"may name at most {MAX_IDS} players")
        found = list((await accounts.get_many(store, wanted)).values())
    else:
        try:
            after = bytes.fromhex(cursor)
        except ValueError:
            raise invalid("cursor", "is not one that a search gave") from None
        found, last = await search(store, name, after, limit)
        following = last.hex() if last else None
    return views.Page(await profiles(request.gateway.store, found), following)


@get("/names/stream", guards=[maybe_signed_in], opt={"streams": views.Player})
async def stream_names(request: Call) -> ASGIResponse:
    """Each player whose name changes from now on, by a renaming or an erasure."""
    return EventStream(request, request.gateway.hub.names())


@get("/players/{id:str}")
async def read_profile(request: Call, id: Id) -> views.FullProfile:
    """A player, with statistics for each rule set, and the months that they won."""
    gateway = request.gateway
    [profile] = await profiles(gateway.store, [await account_named(gateway.store, id)])
    return views.FullProfile(
        **asdict(profile),
        titles=await gateway.champions.titles_of(profile.id),
        cups=await cups_of(gateway.store, profile.id),
    )


@get("/players/{id:str}/games")
async def recent_games(
    request: Call, id: Id, limit: Limit = 20, cursor: ListCursor = ""
) -> views.Page[views.Game]:
    """A player's ended games, private ones aside; the most recently begun first."""
    gateway, account = request.gateway, await account_named(request.gateway.store, id)
    if account.erased:
        return views.Page([])
    return await gateway.game_lists.public(account.id, cursor, limit)


@get("/players/{id:str}/rivals")
async def rivals(
    request: Call,
    id: Id,
    limit: Limit = 100,
    cursor: Cursor = "",
    order: Annotated[
        Literal["id", "games"],
        QueryParameter(description="By the opponent's id, or the most played first."),
    ] = "id",
) -> views.Page[views.Rival]:
    """A player's record against each opponent."""
    gateway, account = request.gateway, await account_named(request.gateway.store, id)
    if account.erased:
        return views.Page([])
    if order == "games":
        records, following = await most_played(gateway.store, account.id, cursor, limit)
    else:
        records = await read_rivals(gateway.store, account.id, cursor, limit + 1)
        following = list(records)[limit - 1] if len(records) > limit else None
    players = await accounts.players(gateway.store, list(records)[:limit])
    items = [views.Rival(player, *records[rival]) for rival, player in players.items()]
    return views.Page(items, following)


# Litestar needs all of a path's methods in one router, so `register` is listed here.
ROUTES = Router(
    "/v1",
    route_handlers=[register, find_players, stream_names, read_profile, recent_games, rivals],
    tags=["players"],
)
