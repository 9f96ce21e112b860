"""The OpenAPI document: Litestar's, with what it cannot know of errors, tokens and streams."""

from collections.abc import Iterator
from typing import Any

import msgspec
from litestar import Litestar, Router
from litestar.exceptions import NotFoundException
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.routes import HTTPRoute

from fivefold import __version__
from fivefold.api.problems import STATUS, Problem
from fivefold_gateway.http import problems, sse
from fivefold_gateway.http.call import maybe_signed_in, signed_in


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
    components["schemas"] |= msgspec.json.schema_components([Problem])[1]
    components["schemas"]["Problem"]["properties"]["code"]["enum"] = list(STATUS)
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    refusal = {
        "description": "A refusal.",
        "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for path, method, handler in operations(app):
        operation = spec["paths"][path][method]
        operation["summary"] = operation["description"].partition(". ")[0].rstrip(".")
        responses = operation["responses"]
        responses.pop("400", None)
        responses |= {"4XX": refusal, "5XX": refusal}
        if signed_in in handler.resolve_guards():
            operation["security"] = [{"token": []}]
        elif maybe_signed_in in handler.resolve_guards():
            operation["security"] = [{}, {"token": []}]
        if "streams" in handler.opt:
            content = {sse.MEDIA_TYPE: {"schema": {"type": "string"}}}
            responses["200"] = {"description": "Server-sent events.", "content": content}
            responses["204"] = {"description": "Nothing more will come."}
        if body := operation.get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            components["schemas"][name]["additionalProperties"] = False
            body["required"] = bool(components["schemas"][name].get("required"))
    return spec


def operations(app: Litestar) -> Iterator[tuple[str, str, HTTPRouteHandler]]:
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if handler.resolve_include_in_schema():
                yield from ((route.path_format, m.lower(), handler) for m in handler.http_methods)
