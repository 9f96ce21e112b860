"""The API's machine-readable descriptions."""

from functools import cache
from typing import Any

from litestar import Router, get

from fivefold_gateway.http import asyncapi, openapi
from fivefold_gateway.http.call import Call

_openapi, _asyncapi = cache(openapi.document), cache(asyncapi.document)


@get("/openapi.json")
async def read_openapi(request: Call) -> dict[str, Any]:
    return _openapi(request.app)


@get("/asyncapi.json")
async def read_asyncapi(request: Call) -> dict[str, Any]:
    return _asyncapi(request.app)


ROUTES = Router("/", route_handlers=[read_openapi, read_asyncapi], include_in_schema=False)
