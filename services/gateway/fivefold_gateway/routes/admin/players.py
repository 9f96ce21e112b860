"""Looking players up, and acting on them."""

from contextlib import aclosing
from functools import partial
from typing import Any

from litestar import Response, get, post
from msgspec.structs import replace

from fivefold.api import views
from fivefold.api.bodies import time_in
from fivefold.api.operators import (
    BanBody,
    PeriodBody,
    ReasonBody,
    RenameBody,
    Voided,
    VoidGamesBody,
)
from fivefold.features.moderation import cheats, lookup, moderation, record
from fivefold.features.moderation.clean_up import end_games_now
from fivefold.features.moderation.overview import Overview, Summary, read_overview
from fivefold.features.moderation.showing import wait_for_boards
from fivefold.features.players.account import Account
from fivefold_gateway.accounts.lookup import account_named
from fivefold_gateway.http.call import Call, Id, Limit, NameQuery
from fivefold_gateway.http.downloads import player_file
from fivefold_gateway.routes.admin.access import act_of

_VOIDS_PER_REQUEST = 200


@get("/players", role="auditor")
async def look_up_players(
    request: Call, name: NameQuery = "", limit: Limit = 20
) -> views.Page[Summary]:
    """Players by id or by a word of their name, banned ones and guests too. It hides addresses."""
    found = await lookup.candidates(request.gateway.store, name, limit)
    return views.Page(list(map(_without_address, found)))


@get("/players/{id:str}", role="auditor")
async def read_player(request: Call, id: Id) -> Overview:
    """A player's account, statistics and latest games. It hides the address."""
    store = request.gateway.store
    return replace(await read_overview(store, await account_named(store, id)), email=None)


@post("/players/{id:str}/show", status_code=200, role="moderator")
async def show_player(request: Call, id: Id, data: ReasonBody) -> Summary:
    """A player's account with its e-mail address. Asking is recorded."""
    store, act = request.gateway.store, act_of(request, data)
    account = await account_named(store, id)
    await record.note(store, act, "show_player", account.id)
    return Summary.of(account)


@post("/players/{id:str}/export", status_code=200, role="moderator")
async def export_player(request: Call, id: Id, data: ReasonBody) -> Response[dict[str, Any]]:
    """All that is held about a player, as a JSON file. Asking is recorded."""
    store, act = request.gateway.store, act_of(request, data)
    account = await account_named(store, id)
    await record.note(store, act, "export_player", account.id)
    return await player_file(store, account)


@post("/players/{id:str}/ban", status_code=200, role="moderator")
async def ban_player(request: Call, id: Id, data: BanBody) -> Summary:
    """Bans a player, who is told the reason and the end. Their games with other people end."""
    store, until = request.gateway.store, time_in("until", data.until)
    account = await moderation.ban(store, act_of(request, data), await _id(request, id), until)
    await end_games_now(store, request.gateway.dispatcher, account.id)
    return _without_address(account)


@post("/players/{id:str}/unban", status_code=200, role="moderator")
async def unban_player(request: Call, id: Id, data: ReasonBody) -> Summary:
    """Lets a player back in, and puts their rows back on the boards."""
    store, act = request.gateway.store, act_of(request, data)
    return _without_address(await moderation.unban(store, act, await _id(request, id)))


@post("/players/{id:str}/rename", status_code=200, role="moderator")
async def rename_player(request: Call, id: Id, data: RenameBody) -> Summary:
    """Gives a registered player another name."""
    store, act = request.gateway.store, act_of(request, data)
    return _without_address(await moderation.rename(store, act, await _id(request, id), data.name))


@post("/players/{id:str}/sign-out", status_code=200, role="moderator")
async def sign_player_out(request: Call, id: Id, data: ReasonBody) -> Summary:
    """Ends all of a player's sessions. A guest has no way back in."""
    store, act = request.gateway.store, act_of(request, data)
    return _without_address(await moderation.sign_out(store, act, await _id(request, id)))


@post("/players/{id:str}/erase", status_code=200, role="moderator")
async def erase_player(request: Call, id: Id, data: ReasonBody) -> Summary:
    """Erases a player's name, address and sessions for good, and ends their open games."""
    store, act = request.gateway.store, act_of(request, data)
    account = await moderation.erase(store, act, await _id(request, id))
    await end_games_now(store, request.gateway.dispatcher, account.id)
    return _without_address(account)


@post("/players/{id:str}/void-games", status_code=200, role="moderator")
async def void_games(request: Call, id: Id, data: VoidGamesBody) -> Voided:
    """Disqualifies a player in their finished games that began in a period.

    Send it again until it is `done`.
    """
    return await _for_games(request, id, data, partial(cheats.void_games, whole=data.whole))


@post("/players/{id:str}/unvoid-games", status_code=200, role="moderator")
async def unvoid_games(request: Call, id: Id, data: PeriodBody) -> Voided:
    """Undoes `void-games`, whole or not, for a period. Send it again until it is `done`."""
    return await _for_games(request, id, data, cheats.unvoid_games)


async def _for_games(request: Call, typed: str, data: PeriodBody, change: cheats.Change) -> Voided:
    store, act, games = request.gateway.store, act_of(request, data), []
    period = time_in("since", data.since), time_in("until", data.until)
    async with aclosing(change(store, act, await _id(request, typed), *period)) as voiding:
        async for game in voiding:
            games.append(game)
            if len(games) == _VOIDS_PER_REQUEST:
                return Voided(games, done=False)
    await wait_for_boards(store)
    return Voided(games)


async def _id(request: Call, typed: str) -> str:
    return (await account_named(request.gateway.store, typed)).id


def _without_address(account: Account) -> Summary:
    return replace(Summary.of(account), email=None)


HANDLERS = (
    look_up_players,
    read_player,
    show_player,
    export_player,
    ban_player,
    unban_player,
    rename_player,
    sign_player_out,
    erase_player,
    void_games,
    unvoid_games,
)
