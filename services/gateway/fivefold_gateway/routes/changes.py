"""The feed of changes. It is public."""

from typing import Annotated

from litestar import Router, get
from litestar.params import QueryParameter
from litestar.response.base import ASGIResponse

from fivefold.api import views
from fivefold.api.changes import Change
from fivefold_gateway.http.call import PAGE_SIZE, Call, Cursor, LastEventId, maybe_signed_in
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads.logs import pack_cursor

_Limit = Annotated[int, QueryParameter(ge=1, le=500, description=PAGE_SIZE)]


@get("/changes")
async def read_changes(
    request: Call, limit: _Limit = 100, cursor: Cursor = ""
) -> views.Page[Change]:
    """Finished games, players, closed months and ended tournaments, again whenever they change.

    Overwrite your copy of each by its id. `next` is always set, and a short page means that you
    have them all. After 410 `history_rewound`, read again from the start.
    """
    changes = request.gateway.changes
    found, end = await changes.read(await changes.bookmark_of(cursor), limit)
    return views.Page([change for change, _ in found], pack_cursor(end))


@get("/changes/stream", guards=[maybe_signed_in], opt={"streams": Change})
async def stream_changes(
    request: Call, cursor: Cursor = "", last: LastEventId = None
) -> ASGIResponse:
    """Every change, with a cursor as id. `cursor=latest` skips the past."""
    gateway = request.gateway
    start = await gateway.changes.bookmark_of((last or "").strip() or cursor)
    await gateway.changes.check(start)
    return EventStream(request, gateway.hub.changes(gateway.changes, start))


ROUTES = Router("/v1", route_handlers=[read_changes, stream_changes], tags=["rankings"])
