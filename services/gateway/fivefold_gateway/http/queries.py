"""Refuses query parameters that a route does not have, since ignoring a filter would mislead."""

from collections.abc import Collection
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from litestar import Request
from litestar.handlers import HTTPRouteHandler

from fivefold.api.problems import invalid

_CACHE_BUSTER = "_"
_LONGEST_SHOWN = 100


async def refuse_unknown_parameters(request: Request[Any, Any, Any]) -> None:
    """Checks the query of an API route, after its guards. Pages and probes accept any query."""
    scope, handler = request.scope, request.route_handler
    if scope["query_string"] and _is_api(scope["path_template"], handler):
        check_query(scope["query_string"], _names_taken(handler) - scope["path_params"].keys())


def check_query(query: bytes, known: Collection[str] = ()) -> None:
    """Raises `Refusal` for the first parameter that is not known."""
    for name, _ in parse_qsl(query.decode("latin-1"), keep_blank_values=True):
        if name != _CACHE_BUSTER and name not in known:
            taken = ", ".join(sorted(known)) or "none"
            fault = f"is not a query parameter of this route, which takes {taken}"
            raise invalid(name[:_LONGEST_SHOWN], fault)


def _is_api(path: str, handler: HTTPRouteHandler) -> bool:
    return path.startswith("/v1/") and handler.resolve_include_in_schema()


@cache
def _names_taken(handler: HTTPRouteHandler) -> set[str]:
    """The names that Litestar fills from the query, or else from the path."""
    model = handler.create_kwargs_model(path_parameters={})
    names = {parameter.field_alias for parameter in model.expected_query_params}
    # A short list comes whole, but one loop must be able to read any list.
    reply = handler.parsed_return_field
    is_list = "items" in getattr(reply.origin or reply.annotation, "__struct_fields__", ())
    return names | {"limit", "cursor"} if is_list else names
