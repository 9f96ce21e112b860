"""Replies with a file: compressed if the client takes that, and 304 if it has the file already."""

import re

from litestar.response.base import ASGIResponse

from fivefold_gateway.http.call import Call
from fivefold_gateway.tagged import is_known
from fivefold_gateway.web_files import File

_REFUSED = re.compile(r"0(\.0*)?")


def file_reply(request: Call, file: File, media_type: str, headers: dict[str, str]) -> ASGIResponse:
    body = (_takes_gzip(request) and file.gzipped) or file.plain
    headers = headers | {"ETag": body.etag, "Vary": "Accept-Encoding"}
    if is_known(body.etag, request.headers.get("if-none-match", "")):
        return ASGIResponse(status_code=304, headers=headers)
    if body is not file.plain:
        headers["Content-Encoding"] = "gzip"
    return ASGIResponse(body=body.content, media_type=media_type, headers=headers)


def _takes_gzip(request: Call) -> bool:
    offers = request.headers.get("accept-encoding", "").lower().replace(" ", "").split(",")
    weights = dict(offer.partition(";q=")[::2] for offer in offers)
    return not _REFUSED.fullmatch(weights.get("gzip", weights.get("*", "0")))
