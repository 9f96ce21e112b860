"""Players report other players, and moderators work through the reports."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from litestar import Router, get, post
from litestar.params import QueryParameter

from fivefold.api.operators import ReasonBody
from fivefold.api.reports import Report, ReportBody, ReportReceipt, Status
from fivefold.api.views import Page
from fivefold.features.reports import history, use_cases
from fivefold.features.reports.events import Subject
from fivefold_gateway.accounts.lookup import account_named
from fivefold_gateway.http.call import Call, Cursor, Id, Key, Limit, signed_in
from fivefold_gateway.routes.admin.access import act_of, operator_only

StatusQuery = Annotated[Status, QueryParameter(description="Which reports to list.")]
AboutQuery = Annotated[str, QueryParameter(description="Only those about the player with this id.")]


@post("/reports", guards=[signed_in])
async def report_player(request: Call, data: ReportBody, key: Key = None) -> ReportReceipt:
    """Tells the moderators of a player, who never learns of it.

    While your report with the same player, kind and game is open, another adds its text to that.
    """
    gateway, subject = request.gateway, data.subject()
    gateway.limits.take_command(request.player)
    made = await use_cases.make(
        gateway.store,
        gateway.dispatcher,
        request.player,
        subject,
        text=(data.text or "").strip(),
        key=key,
        if_new=lambda: _within_limits(request, subject),
    )
    return ReportReceipt(made)


@get("/reports", role="auditor")
async def list_reports(
    request: Call,
    status: StatusQuery = "open",
    player: AboutQuery = "",
    limit: Limit = 20,
    cursor: Cursor = "",
) -> Page[Report]:
    """Players' reports, the newest first. Closed ones go by when they were closed."""
    store = request.gateway.store
    if player:
        about = (await account_named(store, player)).id
        found, following = await history.read_about(store, about, status == "closed", cursor, limit)
    else:
        read = history.read_open if status == "open" else history.read_closed
        found, following = await read(store, cursor, limit)
    return Page(await use_cases.show(store, found), following)


@post("/reports/{id:str}/close", status_code=200, role="moderator")
async def close_report(request: Call, id: Id, data: ReasonBody) -> Report:
    """Takes a report out of the queue. Sending it again is harmless."""
    gateway = request.gateway
    report = await use_cases.close(gateway.store, gateway.dispatcher, act_of(request, data), id)
    [shown] = await use_cases.show(gateway.store, [report])
    return shown


@asynccontextmanager
async def _within_limits(request: Call, subject: Subject) -> AsyncIterator[None]:
    # The address counts too, since a new guest costs nothing.
    for who in (request.player, request.network):
        await request.gateway.limits.take("reports", who)
    async with request.gateway.play.room.taken(request.network, f"{request.player} {subject}"):
        yield


ROUTES = Router(
    "/v1",
    route_handlers=[
        Router("/", route_handlers=[report_player], tags=["reports"]),
        Router(
            "/admin",
            route_handlers=[list_reports, close_report],
            guards=[operator_only],
            response_headers={"Cache-Control": "no-store"},
            tags=["admin"],
        ),
    ],
)
