"""Ratings: their boards, and each player's history. All of it is public."""

from typing import Annotated

from litestar import Router, get
from litestar.response.base import ASGIResponse

from fivefold.api import views
from fivefold.features.boards.rows import ScoreRow
from fivefold.features.ratings import history
from fivefold_gateway.accounts.lookup import account_named
from fivefold_gateway.http.call import (
    Around,
    Call,
    Cursor,
    FromRank,
    Id,
    Limit,
    Players,
    RulesId,
    cursor_parameter,
    maybe_signed_in,
)
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads import boards

_HistoryCursor = Annotated[str, cursor_parameter("^[0-9]{0,12}$")]


@get("/ratings/{rules:str}")
async def read_rating_board(
    request: Call,
    rules: RulesId,
    limit: Limit = 20,
    cursor: Cursor = "",
    around: Around = "",
    from_rank: FromRank = 1,
    players: Players = None,
) -> views.RatingBoard:
    """The players whose rating is not provisional, the highest first."""
    position = boards.position_of(ScoreRow, cursor, around, from_rank, players)
    return await boards.read_ratings(
        request.gateway.store,
        await boards.rules_in_path(request.gateway.store, rules),
        limit,
        position,
    )


@get("/ratings/{rules:str}/stream", guards=[maybe_signed_in], opt={"streams": views.RatingBoard})
async def stream_rating_board(request: Call, rules: RulesId, limit: Limit = 20) -> ASGIResponse:
    """The board, then the board again on each change."""
    name = history.board_of(await boards.rules_in_path(request.gateway.store, rules))
    return EventStream(request, request.gateway.hub.board(name, limit))


@get("/players/{id:str}/ratings/{rules:str}")
async def read_rating_history(
    request: Call, id: Id, rules: RulesId, limit: Limit = 20, cursor: _HistoryCursor = ""
) -> views.Page[views.RatingChange]:
    """Each change of a player's rating, the newest first."""
    store = request.gateway.store
    rules = await boards.rules_in_path(store, rules)
    if (account := await account_named(store, id)).erased:
        return views.Page([])
    found = await history.read_changes(store, account.id, rules, int(cursor or 0), limit + 1)
    following = str(found[limit - 1].number) if len(found) > limit else None
    return views.Page([change.view() for change in found[:limit]], following)


ROUTES = Router(
    "/v1",
    route_handlers=[read_rating_board, stream_rating_board, read_rating_history],
    tags=["ratings"],
)
