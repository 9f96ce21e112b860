"""Playing anybody: a search in a pool gives a started duel."""

from contextlib import AsyncExitStack
from functools import partial

from litestar import Router, delete, get, put

from fivefold.api import bodies, views
from fivefold.features.pools import history, use_cases
from fivefold.features.pools.events import Pool
from fivefold.features.rule_sets import catalogue
from fivefold_gateway.http.call import Call, signed_in
from fivefold_gateway.room import BRIEFLY_MS


@put("/me/search", guards=[signed_in])
async def search(request: Call, data: bodies.SearchBody) -> views.Search:
    """Joins a pool, or stays in it. While a matched game goes on, it answers with that game."""
    gateway = request.gateway
    pool = Pool((await catalogue.in_field(gateway.store, data.rules)).id, data.turn_seconds)
    gateway.limits.take_command(request.player)
    room = gateway.play.room.taken(request.network, f"search {request.player}", BRIEFLY_MS)
    async with AsyncExitStack() as stack:
        take_room = partial(stack.enter_async_context, room)
        return await use_cases.join(
            gateway.store, gateway.dispatcher, request.player, pool, take_room
        )


@get("/me/search", guards=[signed_in], response_headers={"Cache-Control": "no-store"})
async def read_search(request: Call) -> views.Search:
    """Your search. Reading it keeps it alive: the two fast pools drop it after 20 seconds."""
    gateway = request.gateway
    gateway.limits.take_command(request.player)
    return await use_cases.look(gateway.store, gateway.dispatcher, request.player)


@delete("/me/search", status_code=200, guards=[signed_in])
async def leave_search(request: Call) -> views.Search:
    """Leaves the pool. If that comes too late it answers `matched`, and the game goes on."""
    gateway = request.gateway
    gateway.limits.take_command(request.player)
    return await use_cases.leave(gateway.store, gateway.dispatcher, request.player)


@get("/pools")
async def list_pools(request: Call) -> views.Page[views.Pool]:
    """Every pool, with how many players wait in it."""
    counts = await history.count_waiting(request.gateway.store)
    return views.Page([views.Pool(*pool, count) for pool, count in counts.items()])


ROUTES = Router(
    "/v1", route_handlers=[search, read_search, leave_search, list_pools], tags=["pools"]
)
