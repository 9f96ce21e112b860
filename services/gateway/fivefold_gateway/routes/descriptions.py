"""The API's machine-readable descriptions."""

from collections.abc import Callable
from functools import cache

import msgspec
from litestar import Litestar, MediaType, Router, get
from litestar.response.base import ASGIResponse

from fivefold_gateway.http import asyncapi, openapi
from fivefold_gateway.http.call import Call
from fivefold_gateway.http.files import file_reply
from fivefold_gateway.web_files import File

_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}


@get("/openapi.json")
async def read_openapi(request: Call) -> ASGIResponse:
    return file_reply(request, _file(openapi.document, request.app), MediaType.JSON, _HEADERS)


@get("/asyncapi.json")
async def read_asyncapi(request: Call) -> ASGIResponse:
    return file_reply(request, _file(asyncapi.document, request.app), MediaType.JSON, _HEADERS)


@cache
def _file(describe: Callable[[Litestar], object], app: Litestar) -> File:
    return File(msgspec.json.encode(describe(app)))


ROUTES = Router("/", route_handlers=[read_openapi, read_asyncapi], include_in_schema=False)
