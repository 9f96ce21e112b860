"""What a studio's own server calls."""

from typing import Annotated
from urllib.parse import unquote

from litestar import delete, get, patch, post
from litestar.params import PathParameter

from fivefold.api import views
from fivefold.api.bodies import BackendSessionBody, NameBody
from fivefold_gateway.accounts import backend
from fivefold_gateway.http.call import Call
from fivefold_gateway.routes.admin.access import operator_of

_PATH = "/external/{external_id:path}"
_ExternalId = Annotated[str, PathParameter(description="The user's id in your own system.")]


@post("/sessions", role="backend")
async def sign_in_for_backend(request: Call, data: BackendSessionBody) -> views.BackendSession:
    """A session for a user of a studio's own server. The same id is always the same player."""
    return await backend.sign_in(request.gateway, data)


@get(_PATH, role="backend")
async def find_external(request: Call, external_id: _ExternalId) -> views.ExternalPlayer:
    """The player whom a backend has made for this id."""
    return views.ExternalPlayer((await backend.find(request.gateway, _id(request))).unmasked)


@patch(_PATH, role="backend")
async def rename_external(
    request: Call, external_id: _ExternalId, data: NameBody
) -> views.ExternalPlayer:
    """Renames that player. A name that a moderator has taken from them is refused."""
    account = await backend.rename(request.gateway, _id(request), data.name)
    return views.ExternalPlayer(account.unmasked)


@delete(_PATH, role="backend")
async def erase_external(request: Call, external_id: _ExternalId) -> None:
    """Erases that player for good, and ends their open games. The id then gets a new player."""
    await backend.erase(request.gateway, operator_of(request).name, _id(request))


def _id(request: Call) -> str:
    # Litestar tidies the slashes of a path, which would make one user's id into another's.
    return unquote(request.scope["raw_path"].decode("latin-1").partition("/external/")[2])


HANDLERS = (sign_in_for_backend, find_external, rename_external, erase_external)
