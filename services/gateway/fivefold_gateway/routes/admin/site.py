"""The site's health, the record, and who may use these routes."""

from typing import Any

from litestar import get, post
from msgspec.structs import replace

from fivefold import dead_letters
from fivefold.api import views
from fivefold.api.operators import Action, DiscardBody, Operator
from fivefold.features.moderation import cheats, record, roster
from fivefold.features.reports import use_cases as reports
from fivefold.status.reading import read_status
from fivefold_gateway.http.call import Call, Cursor, Limit
from fivefold_gateway.routes.admin.access import act_of, operator_of


@get("/me", role="auditor")
async def read_operator(request: Call) -> Operator:
    """Whose token this is."""
    return operator_of(request).view()


@get("/operators", role="admin")
async def list_operators(request: Call) -> views.Page[Operator]:
    """All operators. Only the command line adds and removes them."""
    return views.Page([one.view() for one in await roster.everyone(request.gateway.store)])


@get("/status", role="auditor")
async def read_site_status(request: Call) -> dict[str, Any]:
    """What `fivefold status --json` prints."""
    return (await read_status(request.gateway.store)).as_json()


@get("/actions", role="auditor")
async def list_actions(request: Call, limit: Limit = 20, cursor: Cursor = "") -> views.Page[Action]:
    """The record of operators' actions, the newest first."""
    page = await record.read_page(request.gateway.store, cursor, limit)
    await record.name_targets(request.gateway.store, page.items)
    await reports.name_reported(request.gateway.store, page.items)
    return page


@get("/leads", role="auditor")
async def list_leads(request: Call) -> cheats.Leads:
    """The players whose luck or accuracy the last `fivefold audit --fair-play` doubted."""
    return await cheats.read_leads(request.gateway.store)


@get("/dead-letters", role="auditor")
async def list_dead_letters(request: Call) -> views.Page[dead_letters.Letter]:
    """Commands that could not be read or handled, the oldest first."""
    found = await dead_letters.read(request.gateway.store)
    # An invitation's whole id would let its reader take it.
    return views.Page(
        [
            replace(one, game=(one.game or "")[:8], content=b"") if one.partition is None else one
            for one in found
        ]
    )


@post("/dead-letters/discard", status_code=204, role="admin")
async def discard_dead_letters(request: Call, data: DiscardBody) -> None:
    """Discards dead letters by their ids."""
    await dead_letters.discard(request.gateway.store, act_of(request, data), data.ids)


HANDLERS = (
    read_operator,
    list_operators,
    read_site_status,
    list_actions,
    list_leads,
    list_dead_letters,
    discard_dead_letters,
)
