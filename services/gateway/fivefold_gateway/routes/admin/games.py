"""Finding, checking and voiding games."""

from typing import Annotated, Any, Literal, cast

from litestar import Response, get, post
from litestar.params import QueryParameter

from fivefold.api import rule_fields, views
from fivefold.api.bodies import time_in
from fivefold.api.operators import GameAudit, GameStatus, GameSummary, VoidBody
from fivefold.api.problems import Refusal, no_such
from fivefold.features.games import history, snapshot
from fivefold.features.games.check import check_history
from fivefold.features.imports import history as imports
from fivefold.features.imports.publish import view as imported_view
from fivefold.features.moderation import game_search, record, spreadsheets, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.lookup import find_player
from fivefold.features.moderation.showing import wait_for_boards
from fivefold.features.players import spelling
from fivefold.features.rule_sets import catalogue
from fivefold.store.errors import Damaged
from fivefold_gateway.http.call import Call, Id, Limit, ListCursor, text_parameter
from fivefold_gateway.http.downloads import saved_as
from fivefold_gateway.play import game_named
from fivefold_gateway.reads.games import read_game
from fivefold_gateway.routes.admin.access import act_of, operator_of


@get("/games", role="auditor", also_gives="text/csv")
async def find_games(
    request: Call,
    player: Annotated[
        str,
        text_parameter(
            "Only this player's games, by id or name. A moderator may give an e-mail address."
        ),
    ] = "",
    rules: Annotated[str, text_parameter(rule_fields.RULE_SET)] = "",
    status: Annotated[GameStatus | None, QueryParameter(description="Which games.")] = None,
    since: Annotated[
        str,
        text_parameter(
            "Only games that began then or later. In ISO 8601, and UTC unless it has an offset."
        ),
    ] = "",
    until: Annotated[str, text_parameter("Only games that began before then.")] = "",
    limit: Limit = 20,
    cursor: ListCursor = "",
    format: Annotated[
        Literal["json", "csv"],
        QueryParameter(
            description="With `csv`, the header `Fivefold-Next` has the cursor of the following"
            " page."
        ),
    ] = "json",
) -> Response[views.Page[GameSummary]]:
    """Games, the most recently begun first. A page can be short and still have a next."""
    store = request.gateway.store
    search = game_search.Search(
        player=await _player_named(request, player) if player.strip() else "",
        rules=rules and (await catalogue.in_field(store, rules)).id,
        status=status,
        since=time_in("since", since),
        until=time_in("until", until),
    )
    page = await game_search.find(store, search, cursor, limit)
    if format == "json":
        return Response(page)
    text = b"".join([b"" if cursor else spreadsheets.heading(), *map(spreadsheets.row, page.items)])
    headers = saved_as("games.csv") | ({"Fivefold-Next": page.next} if page.next else {})
    return Response(cast(Any, text), media_type="text/csv", headers=headers)


async def _player_named(request: Call, typed: str) -> str:
    """Returns a player's id. A search by e-mail address reveals its owner, so it is recorded."""
    store, operator = request.gateway.store, operator_of(request)
    by_address = "@" in spelling.fold(typed)
    if by_address and not operator.may("moderator"):
        raise Refusal("forbidden", "A search by e-mail address needs the role moderator.")
    account, _ = await find_player(store, typed)
    if by_address:
        act = Act(operator.name, "api", "A search by e-mail address.")
        await record.note(store, act, "show_player", account.id)
    return account.id


@get("/games/{id:str}", role="auditor")
async def audit_game(request: Call, id: Id) -> GameAudit:
    """A game with its players' real names, and the faults that a replay of it finds."""
    store = request.gateway.store
    if imported := await game_search.imported_summary(store, id.strip().lower()):
        return GameAudit(imported, [])
    game = game_named(store, id)
    stored = (await snapshot.read_open(store, [game]))[game]
    try:
        if not (events := history.decode_events(game, stored.entries)):
            raise no_such("game")
    except Damaged as error:
        return GameAudit((await game_search.summaries(store, [game]))[0], [str(error)])
    [summary] = await game_search.summaries(store, [game])
    findings = check_history(game, events, stored.seed)
    # A fault's details in an open game could tell of dice that are still to come.
    told = [
        str(one) if summary.ended_at else f"version {one.version}: {one.check}" for one in findings
    ]
    return GameAudit(summary, told)


@post("/games/{id:str}/void", status_code=200, role="moderator")
async def void_game(request: Call, id: Id, data: VoidBody) -> views.Game:
    """Takes a finished game, or one player's seat, off the boards, profiles and rivals.

    It takes the id of an imported result too. Sending it again is harmless.
    """
    return await _change(request, "void", id, data)


@post("/games/{id:str}/unvoid", status_code=200, role="moderator")
async def unvoid_game(request: Call, id: Id, data: VoidBody) -> views.Game:
    """Lets all of a game count again, or one player's seat. Sending it again is harmless."""
    return await _change(request, "unvoid", id, data)


async def _change(request: Call, kind: standings.Kind, typed: str, data: VoidBody) -> views.Game:
    store, player = request.gateway.store, data.player and data.player.strip().lower()
    result = await imports.read(store, typed.strip().lower())
    game = result.id if result else game_named(store, typed)
    await standings.change(store, act_of(request, data), kind, game, player)
    await wait_for_boards(store)
    if result:
        standings.mark(shown := imported_view(result), *await standings.read(store, [game]))
        return shown
    return await read_game(store, typed)


HANDLERS = (find_games, audit_game, void_game, unvoid_game)
