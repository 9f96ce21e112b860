"""The signed-in player's own account, games and inbox."""

from typing import Annotated, Any

from litestar import Response, Router, delete, get, post, put
from litestar.params import QueryParameter
from litestar.response.base import ASGIResponse
from msgspec.structs import asdict

from fivefold.api import bodies, views
from fivefold.features.games.lists import GameFilter
from fivefold.features.moderation.tournaments import cups_of
from fivefold.features.players import accounts, inbox
from fivefold_gateway.accounts import addresses, own_account, reminders
from fivefold_gateway.http.call import PAGE_SIZE, Call, Cursor, Id, Limit, ListCursor, signed_in
from fivefold_gateway.http.downloads import player_file
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads.players import profiles, read_inbox

_BlocksLimit = Annotated[
    int, QueryParameter(ge=1, le=own_account.MAX_BLOCKED, description=PAGE_SIZE)
]


@get("/me")
async def read_me(request: Call) -> views.Me:
    """Your profile, e-mail address and unread count."""
    store, account = request.gateway.store, request.user.account
    [profile] = await profiles(store, [account])
    _, unread = await inbox.read_rows(store, account.id, "", 0, account.inbox_read, or_recent=True)
    return views.Me(
        **asdict(profile),
        email=account.email,
        unread=unread,
        email_confirmed=account.email_confirmed,
        pending_email=addresses.pending(request.gateway, account),
        titles=await request.gateway.champions.titles_of(account.id),
        external=bool(account.external),
        reminders=bool(account.reminders),
        cups=await cups_of(store, account.id),
        name_locked=account.name_locked,
    )


@get("/me/export", response_headers={"Cache-Control": "no-store"})
async def export_me(request: Call) -> Response[dict[str, Any]]:
    """All that is held about you, as a JSON file: your account, games, inbox and invitations."""
    await request.gateway.limits.take("exports", request.network)
    await request.gateway.limits.take("exports", request.player)
    return await player_file(request.gateway.store, request.user.account)


@delete("/me")
async def erase_me(request: Call) -> None:
    """Erases your name, e-mail and sessions, ends your open games and takes you off the boards."""
    await own_account.erase(request.gateway, request.user)


@delete("/sessions/current")
async def sign_out(request: Call) -> None:
    """Ends this token's session, and closes its sockets and streams."""
    await own_account.sign_out(request.gateway, request.user)


@put("/me/password", status_code=204)
async def change_password(request: Call, data: bodies.PasswordBody) -> None:
    """Sets a new password, and ends your other sessions."""
    await own_account.change_password(
        request.gateway, request.user, data.current_password, data.password
    )


@put("/me/name", status_code=204)
async def change_name(request: Call, data: bodies.NameBody) -> None:
    """Changes your name everywhere, past games included. The old one is free at once."""
    await own_account.rename(request.gateway, request.user, data.name)


@put("/me/email", status_code=204)
async def change_email(request: Call, data: bodies.EmailBody) -> None:
    """Changes your e-mail address. Where the site has mail, it changes when its link is opened."""
    await addresses.change(request.gateway, request.network, request.user, data)


@put("/me/reminders", status_code=204)
async def ask_for_reminders(request: Call, data: bodies.RemindersBody) -> None:
    """Asks for mail when games have waited a while for you. It needs a confirmed address."""
    await reminders.turn_on(request.gateway, request.user, data.language)


@delete("/me/reminders")
async def stop_reminders(request: Call) -> None:
    """Stops that mail."""
    await reminders.turn_off(request.gateway, request.user)


@post("/me/away", status_code=202)
async def go_away(request: Call) -> views.Health:
    """Withdraws your offers that have a short clock, unless you stay connected.

    It covers your links, and the challenges that you sent or accepted, with `turn_seconds` of
    300 or less. They stay if a socket or stream of yours is open in 5 seconds.
    """
    request.gateway.limits.take_command(request.player)
    request.gateway.absences.note(request.player)
    return views.Health("accepted")


@get("/me/games")
async def my_games(
    request: Call,
    status: Annotated[GameFilter, QueryParameter(description="Which games.")] = "all",
    limit: Limit = 20,
    cursor: ListCursor = "",
) -> views.Page[views.Game]:
    """Your games, the most recently begun first."""
    return await request.gateway.game_lists.own(request.player, status, cursor, limit)


@get("/me/inbox")
async def my_inbox(request: Call, limit: Limit = 20, cursor: ListCursor = "") -> views.Inbox:
    """Challenges, their answers and expiries, pairings and results; the newest first."""
    gateway = request.gateway
    return await read_inbox(gateway.store, request.user.account, cursor, limit)


@post("/me/inbox/read", status_code=204)
async def mark_read(request: Call, data: bodies.ReadBody) -> None:
    """Marks your inbox as read."""
    await own_account.mark_inbox_read(request.gateway, request.user, data.up_to)


@get("/me/stream", opt={"streams": views.MeChange})
async def stream_me(request: Call) -> ASGIResponse:
    """A snapshot of your active games and inbox, then changes."""
    return EventStream(request, request.gateway.hub.me(request.player))


@get("/me/blocks")
async def my_blocks(
    request: Call, limit: _BlocksLimit = own_account.MAX_BLOCKED, cursor: Cursor = ""
) -> views.Page[views.Player]:
    """The players who cannot challenge you, in the order of their ids."""
    rest = sorted(player for player in request.user.account.blocked if player > cursor)
    players = await accounts.players(request.gateway.store, rest[:limit])
    return views.Page(list(players.values()), rest[limit - 1] if len(rest) > limit else None)


@put("/me/blocks/{id:str}", status_code=204)
async def block(request: Call, id: Id) -> None:
    """Stops a player from challenging you."""
    await own_account.block(request.gateway, request.user, id)


@delete("/me/blocks/{id:str}")
async def unblock(request: Call, id: Id) -> None:
    """Lets a player challenge you again."""
    await own_account.unblock(request.gateway, request.user, id)


ROUTES = Router(
    "/v1",
    route_handlers=[
        read_me,
        erase_me,
        sign_out,
        change_password,
        my_games,
        my_inbox,
        mark_read,
        export_me,
        change_name,
        change_email,
        go_away,
        stream_me,
        my_blocks,
        block,
        unblock,
        ask_for_reminders,
        stop_reminders,
    ],
    guards=[signed_in],
    tags=["me"],
)
