"""The request as routes see it, and the types of their common parameters."""

from functools import cache
from typing import Annotated, Any

import msgspec
from litestar import HttpMethod, Request
from litestar.connection import ASGIConnection
from litestar.datastructures import State
from litestar.exceptions import InternalServerException
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.params import HeaderParameter, PathParameter, QueryParameter

from fivefold.api import bodies, rule_fields
from fivefold.api.problems import Refusal, invalid
from fivefold.features.games.events import Event
from fivefold_gateway.access import audience_of
from fivefold_gateway.accounts.sessions import Caller, Holder, unauthenticated
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.limits import network_of
from fivefold_gateway.reads.games import read_history

_Connection = ASGIConnection[Any, Any, Any, Any]

PAGE_SIZE = "How many entries a page has at most."
_CURSOR = "The `next` of an earlier page. A board also takes `previous`, and a feed `latest`."


def cursor_parameter(pattern: str, max_length: int | None = None) -> QueryParameter:
    return QueryParameter(pattern=pattern, max_length=max_length, description=_CURSOR)


def text_parameter(description: str) -> QueryParameter:
    return QueryParameter(max_length=256, description=description)


Id = Annotated[str, PathParameter(description="The id of what the path names.")]
RulesId = Annotated[str, PathParameter(description=rule_fields.RULE_SET)]
Limit = Annotated[int, QueryParameter(ge=1, le=100, description=PAGE_SIZE)]
Cursor = Annotated[str, cursor_parameter("^[0-9A-Za-z:_-]*$", max_length=4096)]
ListCursor = Annotated[str, cursor_parameter("^([0-9]{13}:[0-9a-z:_-]+)?$", max_length=200)]
NameQuery = Annotated[
    str, text_parameter("The start of any word of a name, with or without its accents.")
]
After = Annotated[
    int, QueryParameter(ge=0, le=2**31, description="Only events after this version.")
]
Around = Annotated[
    str,
    QueryParameter(max_length=64, description="A player's id. The page is centred on their row."),
]
Players = Annotated[
    list[str] | None,
    QueryParameter(
        description="Up to 100 players' ids, separated by commas. The page has only their rows,"
        " each with its rank on the whole board, whatever the `limit`.",
    ),
]
FromRank = Annotated[
    int,
    QueryParameter(
        ge=1,
        le=2**31,
        description="The rank of the first row, if neither `cursor` nor `around` is given.",
    ),
]
Key = Annotated[
    str | None,
    HeaderParameter(
        name="Idempotency-Key",
        max_length=bodies.MAX_KEY_LENGTH,
        description="The same key has its effect once, and gets the first reply again.",
    ),
]
LastEventId = Annotated[
    str | None,
    HeaderParameter(
        name="Last-Event-ID",
        max_length=4096,
        description="The id of the last event that you got. Browsers send it by themselves.",
    ),
]


class Call(Request[Caller, None, State]):
    """Reads bodies strictly, which Litestar by itself does not: it takes "3" for 3."""

    @property
    def gateway(self) -> Gateway:
        gateway: Gateway = self.app.state["gateway"]
        return gateway

    @property
    def player(self) -> str:
        return self.user.account.id

    @property
    def caller(self) -> Caller | None:
        """The signed-in caller or None, for routes where signing in is optional."""
        caller: Caller | None = self.scope.get("user")
        return caller

    @property
    def holder(self) -> Holder | None:
        """The player or operator whose token a guard has checked."""
        holder: Holder | None = self.scope["state"].get("holder")
        return holder

    @property
    def token(self) -> str:
        return _token_in(self.headers.get("authorization", ""))

    async def history(self, typed: str) -> tuple[str, list[Event]]:
        """A game's id and its events, if the caller may know of it."""
        game, events = await read_history(self.gateway.store, typed)
        await self.gateway.access.check_game(events[0], self.token)
        return game, events

    @property
    def network(self) -> str:
        return network_of(self.client.host if self.client else "")

    async def body(self) -> bytes:
        try:
            return as_json(await super().body())
        except InternalServerException:
            # Litestar's word for a connection that closed halfway, which is no fault of ours.
            raise cut_short() from None

    async def json(self) -> Any:
        field = self.route_handler.parsed_fn_signature.parameters["data"]
        return bodies.parse(await self.body(), _decoder(field.annotation))


class CommandRoute(HTTPRouteHandler):
    """A POST whose guards get the handler itself. Litestar would copy it for every request."""

    def __init__(self, path: str, **options: Any) -> None:
        super().__init__(path, http_method=HttpMethod.POST, **options)

    async def authorize_connection(self, connection: _Connection) -> None:
        for guard in self.resolve_guards():
            await guard(connection, self)  # type: ignore[misc]


def as_json(body: bytes) -> bytes:
    return body.removeprefix(bodies.BOM).strip() or b"{}"


def cut_short() -> Refusal:
    return invalid("body", "did not arrive whole")


def _token_in(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    return token if scheme.lower() == "bearer" else ""


def bearer_token(authorization: str) -> str:
    if not (token := _token_in(authorization)):
        raise unauthenticated()
    return token


async def _identified(connection: _Connection) -> Holder | None:
    """Checks the request's token, if it has one, and only once."""
    state, token = connection.scope["state"], _token_in(connection.headers.get("authorization", ""))
    if token and "holder" not in state:
        gateway: Gateway = connection.app.state["gateway"]
        state["holder"] = await gateway.sessions.identify(token)
        if isinstance(state["holder"], Caller):
            connection.scope["user"] = state["holder"]
    holder: Holder | None = state.get("holder")
    return holder


async def signed_in(connection: _Connection, _: BaseRouteHandler) -> None:
    """Requires a player's token. As a guard, it runs before the request's body is checked."""
    if not isinstance(await _identified(connection), Caller):
        raise unauthenticated()


async def maybe_signed_in(connection: _Connection, _: BaseRouteHandler) -> None:
    await _identified(connection)


async def admitted(connection: _Connection, _: BaseRouteHandler) -> None:
    """Guards every route of a site that is closed in some way."""
    gateway: Gateway = connection.app.state["gateway"]
    method, path = str(connection.scope.get("method")), connection.scope["path_template"]
    gateway.access.check_way_in(method, path)
    if gateway.access.is_for_members and audience_of(method, path) == "members":
        gateway.access.check_member(await _identified(connection))


def resumed_after(last_event_id: str | None, after: int) -> int:
    """Returns the version after which a stream of events resumes."""
    if not (last := (last_event_id or "").strip()):
        return after
    if not (last.isascii() and last.isdecimal() and len(last) < 10):
        raise invalid("Last-Event-ID", "must be a version")
    return int(last)


@cache
def _decoder(body: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(body)
