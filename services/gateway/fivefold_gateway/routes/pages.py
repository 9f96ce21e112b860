"""The web client's files."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from litestar import Response, Router, get
from litestar.params import FromPath
from litestar.response.base import ASGIResponse

from fivefold.api.problems import Refusal
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.http.call import Call
from fivefold_gateway.http.files import file_reply
from fivefold_gateway.web_files import LOGO

_PAGES = {
    "/": "index.html",
    "/dashboard": "dashboard.html",
    "/docs": "docs.html",
    "/console": "console.html",
}
# Python's own table differs from one system to the next.
_TYPES = {".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    " media-src 'self'; font-src 'self'; connect-src 'self'; manifest-src 'self';"
    " base-uri 'none'; form-action 'self'; frame-ancestors"
)
# An SVG that is opened by itself is a page. An owner's may style itself, but runs no script.
_LOGO_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:;"
    " frame-ancestors 'none'; sandbox"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# The site's own addresses come after `#`, which people leave out when they type one.
_AFTER_HASH = (
    "play join game replay review games inbox account boards champions player rules register"
    " sign-in search watch tournaments tournament organise"
)


@get(list(_PAGES))
async def page(request: Call) -> ASGIResponse:
    return _serve(request, _PAGES[request.scope["path_template"]])


@get([f"/{name}{rest}" for name in _AFTER_HASH.split() for rest in ("", "/{id:str}")])
async def without_hash(request: Call) -> ASGIResponse:
    query = request.scope["query_string"].decode("latin-1")
    address = quote(request.scope["path"]) + (f"?{quote(query, safe='=&%+,')}" if query else "")
    return ASGIResponse(status_code=302, headers={"Location": f"/#{address}"})


@get("/static/{name:path}")
async def static(request: Call, name: FromPath[str]) -> ASGIResponse:
    return _serve(request, name.lstrip("/"))


def missing_page(gateway: Gateway) -> Response[bytes]:
    """The site, which then says in the reader's language that there is nothing at the address."""
    content = gateway.files["index.html"].plain.content
    return Response(content, status_code=404, media_type="text/html", headers=_headers())


def _serve(request: Call, name: str) -> ASGIResponse:
    if name not in request.gateway.files:
        raise Refusal("not_found", "There is no such file.")
    # The wall can change nothing, so it is the one page that is safe in another's frame.
    framers = request.gateway.settings.cors_origins if name == "dashboard.html" else ()
    headers = _headers(framers)
    if name == LOGO:
        headers["Content-Security-Policy"] = _LOGO_POLICY
    kind = _TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    file = request.gateway.files[name]
    return file_reply(request, file, kind or "application/octet-stream", headers)


def _headers(framers: Sequence[str] = ()) -> dict[str, str]:
    ancestors = " ".join(framers) or "'none'"
    return _HEADERS | {"Content-Security-Policy": f"{_POLICY} {ancestors}"}


ROUTES = Router("/", route_handlers=[page, without_hash, static], include_in_schema=False)
