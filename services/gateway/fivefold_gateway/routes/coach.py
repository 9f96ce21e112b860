"""Bots, hints and analyses."""

from litestar import Router, get

from fivefold.api.coach import BOTS, Analysis, Bots, Hint
from fivefold.features.games.state import fold
from fivefold.features.players import accounts
from fivefold_gateway.http.call import Call, Id


@get("/bots")
async def list_bots(request: Call) -> Bots:
    """The bots that play here, weakest first. Challenge one by its id, like any player."""
    found = await accounts.get_many(request.gateway.store, (bot.id for bot in BOTS))
    signed_in = {one.id for one in found.values() if one.sessions and not one.hidden}
    return Bots([bot for bot in BOTS if bot.id in signed_in])


@get("/games/{id:str}/hint")
async def read_hint(request: Call, id: Id) -> Hint:
    """Every move in a practice game, best first. 503 until the solver's table is built."""
    return await request.gateway.coach.hint(fold(*await request.history(id)))


@get("/games/{id:str}/analysis")
async def read_analysis(request: Call, id: Id) -> Analysis:
    """A finished game's luck and mistakes. 503 until the solver's table is built."""
    return await request.gateway.coach.analysis(fold(*await request.history(id)))


ROUTES = Router("/v1", route_handlers=[list_bots, read_hint, read_analysis], tags=["coach"])
