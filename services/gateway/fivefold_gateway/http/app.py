"""The Litestar application."""

from typing import Any

from litestar import Litestar, Request, Response
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp

from fivefold.api.bodies import MAX_BODY_BYTES
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http import openapi
from fivefold_gateway.http.call import Call, admitted
from fivefold_gateway.http.conditional import answering_not_modified
from fivefold_gateway.http.fairness import sharing_fairly
from fivefold_gateway.http.head import answering_head
from fivefold_gateway.http.moves import moves_first
from fivefold_gateway.http.problems import problem_response
from fivefold_gateway.http.queries import refuse_unknown_parameters
from fivefold_gateway.http.top_boards import top_boards_first
from fivefold_gateway.routes import (
    admin,
    boards,
    changes,
    coach,
    commands,
    descriptions,
    games,
    health,
    invitations,
    me,
    pages,
    players,
    pools,
    rankings,
    ratings,
    reports,
    sign_in,
    tournaments,
)

_ROUTES = (
    sign_in.ROUTES,
    commands.ROUTES,
    games.ROUTES,
    coach.ROUTES,
    rankings.ROUTES,
    changes.ROUTES,
    boards.ROUTES,
    me.ROUTES,
    players.ROUTES,
    invitations.ROUTES,
    pools.ROUTES,
    ratings.ROUTES,
    tournaments.ROUTES,
    reports.ROUTES,
    admin.ROUTES,
    health.ROUTES,
    descriptions.ROUTES,
    pages.ROUTES,
)


def build_app(gateway: Gateway) -> ASGIApp:
    cors = CORSConfig(
        allow_origins=list(gateway.settings.cors_origins),
        allow_headers=[
            "Authorization",
            "Content-Type",
            "Idempotency-Key",
            "If-None-Match",
            "Last-Event-ID",
        ],
        expose_headers=[
            "Retry-After",
            "Location",
            "Date",
            "ETag",
            "Fivefold-Command",
            "Fivefold-Next",
        ],
    )
    app = Litestar(
        _ROUTES,
        middleware=[sharing_fairly, answering_not_modified],
        guards=[] if gateway.access.is_open else [admitted],
        before_request=refuse_unknown_parameters,
        request_class=Call,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: problem_response, NotFoundException: _not_found},
        state=State({"gateway": gateway}),
        cors_config=cors if gateway.settings.cors_origins else None,
        response_headers={"X-Content-Type-Options": "nosniff"},
        openapi_config=openapi.CONFIG,
        logging_config=None,
    )
    return moves_first(gateway, top_boards_first(gateway, answering_head(app)))


def _not_found(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    wants_page = "application/xhtml+xml" in request.headers.get("accept", "")
    if wants_page and not request.scope["path"].startswith("/v1"):
        return pages.missing_page(request.app.state.gateway)
    return problem_response(request, error)
