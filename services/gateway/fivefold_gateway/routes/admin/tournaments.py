"""Cancelling and renaming a tournament."""

from litestar import post

from fivefold.api.operators import ReasonBody, RenameBody
from fivefold.api.tournaments import Tournament
from fivefold.features.moderation import tournaments
from fivefold_gateway.http.call import Call, Id
from fivefold_gateway.routes.admin.access import act_of
from fivefold_gateway.routes.tournaments import shown


@post("/tournaments/{id:str}/cancel", status_code=200, role="moderator")
async def cancel_any_tournament(request: Call, id: Id, data: ReasonBody) -> Tournament:
    """Ends a tournament with no winner, and removes its name. Sending it again is harmless."""
    gateway = request.gateway
    await tournaments.cancel(gateway.store, gateway.dispatcher, act_of(request, data), id)
    return await shown(request, id)


@post("/tournaments/{id:str}/rename", status_code=200, role="moderator")
async def rename_tournament(request: Call, id: Id, data: RenameBody) -> Tournament:
    """Gives a tournament another name everywhere, also after its end."""
    await tournaments.rename(request.gateway.store, act_of(request, data), id, data.name)
    return await shown(request, id)


HANDLERS = (cancel_any_tournament, rename_tournament)
