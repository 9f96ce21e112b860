"""Boards, and the feed of results. All of it is public."""

from typing import Annotated

from litestar import Response, Router, get
from litestar.params import PathParameter
from litestar.response.base import ASGIResponse

from fivefold import times
from fivefold.api import bodies, rule_fields, views
from fivefold.api.events import FinishedGame
from fivefold.api.operators import ClosedMonth
from fivefold.features.boards.rows import BoardRow, board_names
from fivefold_gateway.http.call import (
    Around,
    Call,
    Cursor,
    FromRank,
    LastEventId,
    Limit,
    Players,
    RulesId,
    maybe_signed_in,
    text_parameter,
)
from fivefold_gateway.http.conditional import reply_with
from fivefold_gateway.http.sse import EventStream
from fivefold_gateway.reads import boards, results

Period = Annotated[str, PathParameter(description="A month such as 2026-12, current or all-time.")]
_Include = Annotated[str, text_parameter("`events` adds each game's events.")]
_RuleSets = Annotated[
    str, text_parameter(f"{rule_fields.RULE_SET} Results take several, separated by commas.")
]
_At = Annotated[
    str,
    text_parameter(
        "Only games that had finished by then count, by today's voids and bans, and `current` is"
        " that time's month. In ISO 8601, and UTC unless it has an offset."
    ),
]
_Since = Annotated[
    str,
    text_parameter(
        "Only games that finished then or later. In ISO 8601, and UTC unless it has an offset."
    ),
]


@get("/rankings/{rules:str}")
async def list_periods(request: Call, rules: RulesId) -> views.Periods:
    """The periods that have a board."""
    store = request.gateway.store
    rules = await boards.rules_in_path(store, rules)
    names = (name.partition("/") for name in await board_names(store))
    periods = sorted((period for own, _, period in names if own == rules), reverse=True)
    return views.Periods(rules, store.time_zone, boards.resolve(store, times.CURRENT), periods)


@get("/rankings/{rules:str}/{period:str}")
async def read_board(
    request: Call,
    rules: RulesId,
    period: Period,
    limit: Limit = boards.USUAL_LIMIT,
    cursor: Cursor = "",
    around: Around = "",
    from_rank: FromRank = 1,
    players: Players = None,
    at: _At = "",
) -> Response[views.Board]:
    """Each player's best full card. With `around` a player who has no row, it is the top."""
    position = boards.position_of(BoardRow, cursor, around, from_rank, players)
    gateway, store = request.gateway, request.gateway.store
    rules, period = await boards.rules_in_path(store, rules), boards.period_named(period)
    if (moment := bodies.time_in("at", at.strip())) is None:
        route = request.scope["path_template"]
        return reply_with(await gateway.boards.best_cards(route, rules, period, limit, position))
    async with gateway.past_board_turns.turn():
        board = await boards.read_past(
            store, gateway.past_boards, rules, period, at=moment, limit=limit, position=position
        )
    return Response(board)


@get(
    "/rankings/{rules:str}/{period:str}/stream",
    guards=[maybe_signed_in],
    opt={"streams": views.Board},
)
async def stream_board(
    request: Call, rules: RulesId, period: Period, limit: Limit = 20
) -> ASGIResponse:
    """The board, then the board again on each change."""
    rules = await boards.rules_in_path(request.gateway.store, rules)
    name = f"{rules}/{boards.period_named(period)}"
    return EventStream(request, request.gateway.hub.board(name, limit))


@get("/champions/{rules:str}")
async def read_champions(
    request: Call, rules: RulesId, limit: Limit = 12, cursor: Cursor = ""
) -> views.Page[ClosedMonth]:
    """Closed months, the newest first, each with its top 100 and what has amended it since."""
    return await request.gateway.champions.page(
        await boards.rules_in_path(request.gateway.store, rules), cursor, limit
    )


async def _wanted(request: Call, include: str, rules: str, since: str) -> results.Wanted:
    """Parses the filter of results. `rules` may be given more than once."""
    return await results.wanted_by(
        request.gateway.store,
        include,
        ",".join(request.query_params.getall("rules", [rules])),
        since,
    )


@get("/results")
async def read_results(
    request: Call,
    limit: Limit = 100,
    cursor: Cursor = "",
    include: _Include = "",
    rules: _RuleSets = "",
    since: _Since = "",
) -> views.Page[FinishedGame]:
    """Every finished game. `next` is always set; an empty page means that you have them all."""
    store, wanted = request.gateway.store, await _wanted(request, include, rules, since)
    start = await results.positions_of(store, cursor, wanted.since)
    found, end = await results.read_results(store, start, limit, wanted)
    return views.Page([event for event, _ in found], results.cursor_of(store, end))


@get("/results/stream", guards=[maybe_signed_in], opt={"streams": FinishedGame})
async def stream_results(
    request: Call,
    cursor: Cursor = "",
    last: LastEventId = None,
    include: _Include = "",
    rules: _RuleSets = "",
    since: _Since = "",
) -> ASGIResponse:
    """Every finished game, with a cursor as id. `cursor=latest` skips the past."""
    wanted, cursor = await _wanted(request, include, rules, since), (last or "").strip() or cursor
    positions = await results.positions_of(request.gateway.store, cursor, wanted.since)
    return EventStream(request, request.gateway.hub.results(positions, wanted))


ROUTES = Router(
    "/v1",
    route_handlers=[
        list_periods,
        read_board,
        stream_board,
        read_champions,
        read_results,
        stream_results,
    ],
    tags=["rankings"],
)
