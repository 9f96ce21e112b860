"""The signed-in player's own account, games and inbox."""

from collections.abc import Callable

from litestar import Router, delete, get, post, put
from litestar.params import FromPath, FromQuery
from litestar.response.base import ASGIResponse
from msgspec.structs import asdict, replace

from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.games.lists import GameFilter
from fivefold.players import accounts, inbox
from fivefold.players.accounts import Account
from fivefold.players.inbox import InboxRow
from fivefold_gateway.accounts import passwords
from fivefold_gateway.accounts.sessions import unauthenticated
from fivefold_gateway.http.call import Call, Limit, ListCursor, signed_in
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads.games import games_of
from fivefold_gateway.reads.players import profiles, read_inbox
from fivefold_gateway.routes.players import account_named

MAX_BLOCKED = 500


@get("/me")
async def read_me(request: Call) -> views.Me:
    """Your profile, e-mail address and unread count."""
    store, account = request.gateway.store, request.user.account
    [profile] = await profiles(store, [account])
    _, unread = await inbox.read_rows(store, account.id, "", 1, account.inbox_read)
    return views.Me(**asdict(profile), email=account.email, unread=unread)


@delete("/me")
async def erase_me(request: Call) -> None:
    """Erases your name, e-mail and sessions, ends your open games and takes you off the boards."""
    await _change(request, Account.erasure)
    await request.gateway.leaving.end_games(request.player)


@delete("/sessions/current")
async def sign_out(request: Call) -> None:
    """Ends this token's session, and closes its sockets and streams."""
    session = request.user.session
    await _change(
        request, lambda old: replace(old, sessions=tuple(s for s in old.sessions if s != session))
    )


@put("/me/password", status_code=204)
async def change_password(request: Call, data: bodies.PasswordBody) -> None:
    """Sets a new password, and ends your other sessions."""
    passwords.check_new(data.password)
    await request.gateway.limits.take("sign_ins", request.player)
    if not await passwords.matches(request.user.account.password, data.current_password):
        raise invalid("current_password", "is not this account's password")
    hashed, sessions = await passwords.hashed(data.password), (request.user.session,)
    await _change(request, lambda old: replace(old, password=hashed, sessions=sessions, reset=None))


@get("/me/games")
async def my_games(
    request: Call, status: FromQuery[GameFilter] = "all", limit: Limit = 20, cursor: ListCursor = ""
) -> views.Page[views.Game]:
    """Your games, the most recently begun first."""
    gateway = request.gateway
    return await games_of(gateway.store, request.player, status, cursor, limit)


@get("/me/inbox")
async def my_inbox(request: Call, limit: Limit = 20, cursor: ListCursor = "") -> views.Inbox:
    """Challenges to you, answers to yours, and finished challenges; the newest first."""
    gateway = request.gateway
    return await read_inbox(gateway.store, request.user.account, cursor, limit)


@post("/me/inbox/read", status_code=204)
async def mark_read(request: Call, data: bodies.ReadBody) -> None:
    """Marks your inbox as read."""
    rows, _ = await inbox.read_rows(request.gateway.store, request.player, "", 1, "")
    up_to = str(rows[0]) if rows else ""
    if data.up_to is not None:
        try:
            up_to = min(up_to, str(InboxRow.read(data.up_to.strip().encode())))
        except ValueError:
            raise invalid("up_to", "must be the id of an inbox item") from None
    await _change(request, lambda old: replace(old, inbox_read=max(old.inbox_read, up_to)))


@get("/me/stream", opt={"streams": views.MeChange})
async def stream_me(request: Call) -> ASGIResponse:
    """A snapshot of your active games and inbox, then changes."""
    return EventStream(request, request.gateway.hub.me(request.player))


@get("/me/blocks")
async def my_blocks(request: Call) -> views.Page[views.Player]:
    """The players who cannot challenge you."""
    players = await accounts.players(request.gateway.store, request.user.account.blocked)
    return views.Page(list(players.values()))


@put("/me/blocks/{id:str}", status_code=204)
async def block(request: Call, id: FromPath[str]) -> None:
    """Stops a player from challenging you."""
    player = (await account_named(request, id)).id
    if player == request.player:
        raise invalid("id", "is your own; you cannot block yourself")

    def add(old: Account) -> Account:
        blocked = tuple(dict.fromkeys([*old.blocked, player]))
        if len(blocked) > MAX_BLOCKED:
            raise Refusal("invalid_request", f"You can block {MAX_BLOCKED} players. Unblock one.")
        return replace(old, blocked=blocked)

    await _change(request, add)


@delete("/me/blocks/{id:str}")
async def unblock(request: Call, id: FromPath[str]) -> None:
    """Lets a player challenge you again."""
    player = (await account_named(request, id)).id
    await _change(
        request, lambda old: replace(old, blocked=tuple(p for p in old.blocked if p != player))
    )


async def _change(request: Call, edit: Callable[[Account], Account]) -> None:
    def while_signed_in(old: Account) -> Account:
        if not old.admits(request.user.session):
            raise unauthenticated()
        return edit(old)

    gateway = request.gateway
    gateway.limits.take_command(request.player)
    gateway.sessions.enforce(await accounts.change(gateway.store, request.player, while_signed_in))


ROUTES = Router(
    "/v1",
    route_handlers=[
        *(read_me, erase_me, sign_out, change_password, my_games, my_inbox, mark_read),
        *(stream_me, my_blocks, block, unblock),
    ],
    guards=[signed_in],
    tags=["me"],
)
