"""Named boards: the shipped ones, and those of the site's plugins. All of it is public."""

from typing import Annotated

from litestar import Response, Router, get
from litestar.params import PathParameter
from litestar.response.base import ASGIResponse

from fivefold.api import views
from fivefold.features.boards import named
from fivefold.features.boards.rows import TallyRow
from fivefold_gateway.http.call import (
    Around,
    Call,
    Cursor,
    FromRank,
    Limit,
    Players,
    maybe_signed_in,
)
from fivefold_gateway.http.conditional import reply_with
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads import boards

Name = Annotated[str, PathParameter(description="The board's name, such as wins.")]
Period = Annotated[
    str,
    PathParameter(
        description="Such as 2026-12-25, 2026-W52, 2026-12, all-time, today, this-week or current."
    ),
]


@get("/boards")
async def list_boards(request: Call) -> views.Page[views.NamedBoardInfo]:
    """The named boards, with the kinds of period that each is kept by."""
    listed = await named.read_all(request.gateway.store)
    return views.Page([listing.view() for listing in listed.values()])


@get("/boards/{name:str}/{period:str}")
async def read_named_board(
    request: Call,
    name: Name,
    period: Period,
    limit: Limit = 20,
    cursor: Cursor = "",
    around: Around = "",
    from_rank: FromRank = 1,
    players: Players = None,
) -> Response[views.NamedBoard]:
    """A named board, the best score first."""
    position = boards.position_of(TallyRow, cursor, around, from_rank, players)
    listing = await boards.listing_named(request.gateway.store, name)
    period = boards.period_on(listing, period)
    route = request.scope["path_template"]
    return reply_with(await request.gateway.boards.named(route, listing, period, limit, position))


@get(
    "/boards/{name:str}/{period:str}/stream",
    guards=[maybe_signed_in],
    opt={"streams": views.NamedBoard},
)
async def stream_named_board(
    request: Call, name: Name, period: Period, limit: Limit = 20
) -> ASGIResponse:
    """The board, then the board again on each change."""
    listing = await boards.listing_named(request.gateway.store, name)
    watched = f"{listing.name}/{boards.period_on(listing, period)}"
    return EventStream(request, request.gateway.hub.board(watched, limit))


ROUTES = Router(
    "/v1", route_handlers=[list_boards, read_named_board, stream_named_board], tags=["rankings"]
)
