"""The operators' routes. Each names the lowest role that may use it."""

from litestar import Router

from fivefold_gateway.routes.admin import backend, games, players, site, tournaments, webhooks
from fivefold_gateway.routes.admin.access import operator_only

ROUTES = Router(
    "/v1/admin",
    route_handlers=[
        *backend.HANDLERS,
        *games.HANDLERS,
        *players.HANDLERS,
        *site.HANDLERS,
        *tournaments.HANDLERS,
        *webhooks.HANDLERS,
    ],
    guards=[operator_only],
    response_headers={"Cache-Control": "no-store"},
    tags=["admin"],
)
