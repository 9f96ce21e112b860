"""Who is asking, whether their role allows it, and what they typed."""

from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from fivefold.api.operators import ReasonBody
from fivefold.api.problems import Refusal
from fivefold.features.moderation import roster
from fivefold.features.moderation.actions import Act, clean_reason
from fivefold.features.moderation.roster import Operator
from fivefold.runtime import metrics
from fivefold_gateway.http.call import Call

_REFUSED = metrics.counter(
    "fivefold_gateway_admin_refusals",
    "Requests to admin routes that lacked the right.",
    "code",
    ("unauthenticated", "forbidden"),
)


async def operator_only(
    connection: ASGIConnection[Any, Any, Any, Any], route: BaseRouteHandler
) -> None:
    # A proxy that keeps these routes private goes by the path as it is spelled.
    if not connection.scope["raw_path"].startswith(b"/v1/admin/"):
        raise Refusal("not_found", "There is no such route. /docs lists them.")
    # Litestar answers it by itself, with the methods that /docs lists anyway.
    if connection.scope.get("method") == "OPTIONS":
        return
    scheme, _, token = connection.headers.get("authorization", "").strip().partition(" ")
    store, role = connection.app.state["gateway"].store, route.opt["role"]
    operator = await roster.by_token(store, token) if scheme.lower() == "bearer" else None
    if operator is None:
        _REFUSED.labels("unauthenticated").inc()
        raise Refusal(
            "unauthenticated", "Send an operator's token. `fivefold operator add` makes one."
        )
    if not operator.may(role):
        _REFUSED.labels("forbidden").inc()
        raise Refusal("forbidden", f"This needs the role {role}, and yours is {operator.role}.")
    connection.scope["auth"] = operator


def operator_of(request: Call) -> Operator:
    operator: Operator = request.scope["auth"]
    return operator


def act_of(request: Call, body: ReasonBody) -> Act:
    return Act(operator_of(request).name, "api", clean_reason(body.reason))
