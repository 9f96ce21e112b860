"""The web client's files."""

import hashlib
import mimetypes
from functools import cache
from pathlib import Path

from litestar import Router, get
from litestar.params import FromPath
from litestar.response.base import ASGIResponse

from fivefold.api.problems import Refusal
from fivefold_gateway.http.call import Call

_WEB = Path(__file__).parent.parent / "web"
_PAGES = {"/": "index.html", "/dashboard": "dashboard.html", "/docs": "docs.html"}
# Python's own table differs from one system to the next.
_TYPES = {".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
        " media-src 'self'; font-src 'self'; connect-src 'self'; manifest-src 'self';"
        " base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@get(list(_PAGES))
async def page(request: Call) -> ASGIResponse:
    return _serve(request, _PAGES[request.scope["path_template"]])


@get("/static/{name:path}")
async def static(request: Call, name: FromPath[str]) -> ASGIResponse:
    return _serve(request, name.lstrip("/"))


def _serve(request: Call, name: str) -> ASGIResponse:
    if name not in _files():
        raise Refusal("not_found", "There is no such file.")
    content, tag = _files()[name]
    headers = _HEADERS | {"ETag": tag}
    if tag in request.headers.get("if-none-match", ""):
        return ASGIResponse(status_code=304, headers=headers)
    kind = _TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    return ASGIResponse(
        body=content, media_type=kind or "application/octet-stream", headers=headers
    )


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    """Only what is listed here is served, so no path can lead elsewhere."""
    contents = {path: path.read_bytes() for path in _WEB.rglob("*") if path.is_file()}
    return {
        path.relative_to(_WEB).as_posix(): (
            content,
            f'"{hashlib.sha256(content).hexdigest()[:16]}"',
        )
        for path, content in contents.items()
    }


ROUTES = Router("/", route_handlers=[page, static], include_in_schema=False)
