"""The OpenAPI document: Litestar's, with what it cannot know of errors, tokens and streams."""

import re
from collections.abc import Iterator
from typing import Any, get_args

import msgspec
from litestar import Litestar, Router
from litestar.exceptions import NotFoundException
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.routes import HTTPRoute

from fivefold import __version__
from fivefold.api import changes, events, frames, tournaments, views
from fivefold.api.problems import STATUS
from fivefold_gateway.access import audience_of
from fivefold_gateway.http import problems, sse
from fivefold_gateway.http.call import maybe_signed_in, signed_in
from fivefold_gateway.http.schemas import finish

_UNIONS = {
    "Event": events.Event,
    "TournamentEvent": tournaments.TournamentEvent,
    "MeChange": views.MeChange,
    "Change": changes.Change,
    "ClientFrame": frames.ClientFrame,
    "ServerFrame": frames.ServerFrame,
}
_REPLIES = {
    "200": "It succeeded.",
    "201": "It was made.",
    "202": "It is accepted, and will be carried out shortly.",
    "204": "It is done. The reply has no body.",
}
_ETAG = {
    "ETag": {"description": "It changes whenever the JSON does.", "schema": {"type": "string"}}
}
_IF_NONE_MATCH = {
    "name": "If-None-Match",
    "in": "header",
    "description": "An earlier reply's `ETag`. If that reply still holds, you get 304 and no body.",
    "schema": {"type": "string"},
}
_MAY_BE_PRIVATE = ("/v1/games/", "/v1/invitations/")
_REFERENCE = "#/components/schemas/{name}"
_GENERIC_NAME = re.compile(r'Page_fivefold\.[\w.]+\.(\w+)_(?=")|Page\[(\w+)]')


async def _hidden(*_: object) -> None:
    raise NotFoundException


CONFIG = OpenAPIConfig(
    title="Fivefold",
    version=__version__,
    description="General and Yahtzee. /asyncapi.json describes the WebSocket and the streams.",
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, _method, _path: handler.handler_name,
    # Litestar describes routes only if it has pages of its own. They lack what `document` adds.
    render_plugins=[JsonRenderPlugin()],
    openapi_router=Router("/schema", route_handlers=[], guards=[_hidden], include_in_schema=False),
)


def document(app: Litestar) -> dict[str, Any]:
    spec: dict[str, Any] = app.openapi_schema.to_schema()
    components = spec["components"]
    schemas = components["schemas"]
    for schema in schemas.values():
        # Litestar gives a type the description of the first field that holds it.
        schema.pop("description", None)
    schemas |= {name: one for name, one in _socket_schemas().items() if name not in schemas}
    schemas["Problem"]["properties"]["code"]["enum"] = list(STATUS)
    # Litestar says "one of integer and number", which no whole number is.
    score = schemas["NamedRow"]["properties"]["score"]
    del score["oneOf"]
    score["type"] = "number"
    components["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer", "description": "A player's."},
        "operator": {"type": "http", "scheme": "bearer", "description": "An operator's."},
    }
    refusal = {
        "description": "A refusal.",
        "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    is_for_members = app.state["gateway"].access.is_for_members
    for path, method, handler in operations(app):
        operation = spec["paths"][path][method]
        operation["summary"] = re.split(r"\.\s", operation["description"])[0].rstrip(".")
        responses = operation["responses"]
        responses.pop("400", None)
        for status, reply in responses.items():
            reply["description"] = _REPLIES.get(status, reply["description"])
            reply.pop("headers", None)
        for parameter in operation.get("parameters", ()):
            parameter["schema"].pop("description", None)
        responses |= {"4XX": refusal, "5XX": refusal}
        if also := handler.opt.get("also_gives"):
            responses["200"]["content"][also] = {"schema": {"type": "string"}}
        if role := handler.opt.get("role"):
            operation |= {"security": [{"operator": []}], "x-role": role}
            operation["description"] += f" It needs the role `{role}` or a higher one."
        elif signed_in in handler.resolve_guards():
            operation["security"] = [{"token": []}]
        elif is_for_members and audience_of(method.upper(), path) == "members":
            operation["security"] = [{"token": []}, {"operator": []}]
        elif path.startswith(_MAY_BE_PRIVATE):
            operation["security"] = [{}, {"token": []}, {"operator": []}]
        elif maybe_signed_in in handler.resolve_guards():
            operation["security"] = [{}, {"token": []}]
        else:
            operation["security"] = []
        if "streams" in handler.opt:
            data = _reference(handler.opt["streams"])
            content = {sse.MEDIA_TYPE: {"schema": {"type": "string"}, "x-data": data}}
            text = "Server-sent events. The `data` of each is JSON, as `x-data` describes."
            responses["200"] = {"description": text, "content": content}
            responses["204"] = {"description": "Nothing more will come."}
        elif method == "get" and _has_etag(handler, responses["200"]):
            operation["parameters"] = [*operation.get("parameters", ()), _IF_NONE_MATCH]
            responses["200"]["headers"] = _ETAG
            responses["304"] = {"description": "The reply that you have holds.", "headers": _ETAG}
        if body := operation.get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            components["schemas"][name]["additionalProperties"] = False
            body["required"] = bool(components["schemas"][name].get("required"))
    sides = {"client": frames.ClientFrame, "server": frames.ServerFrame}
    spec["x-websocket"] = {side: _reference(union) for side, union in sides.items()}
    finish(schemas)
    for name, schema in schemas.items():
        if name.startswith("Page_"):
            schema["required"] = ["items", "next"]
    text = msgspec.json.encode(spec).decode()
    text = _GENERIC_NAME.sub(lambda found: f"{found[1] or found[2]}Page", text)
    return msgspec.json.decode(text, type=dict[str, Any])


def _has_etag(handler: HTTPRouteHandler, reply: dict[str, Any]) -> bool:
    """As `conditional.py` decides it for each reply."""
    headers = {header.name for header in handler.resolve_response_headers()}
    return "application/json" in reply.get("content", ()) and "Cache-Control" not in headers


def _socket_schemas() -> dict[str, Any]:
    """The WebSocket's messages and the streams' data, for tools that read only OpenAPI."""
    kinds = [kind for union in _UNIONS.values() for kind in get_args(union)]
    _, schemas = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    return schemas | {name: _one_of(union) for name, union in _UNIONS.items()}


def _one_of(union: Any) -> dict[str, Any]:
    return {"oneOf": list(map(_reference, get_args(union)))}


def _reference(kind: Any) -> dict[str, str]:
    names = (name for name, union in _UNIONS.items() if union == kind)
    return {"$ref": _REFERENCE.format(name=next(names, None) or kind.__name__)}


def operations(app: Litestar) -> Iterator[tuple[str, str, HTTPRouteHandler]]:
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if handler.resolve_include_in_schema():
                yield from ((route.path_format, m.lower(), handler) for m in handler.http_methods)
