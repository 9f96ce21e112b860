"""`fivefold operator` and `actions`."""

from typing import Any, get_args

import rich_click as click
from msgspec.structs import asdict

from fivefold.api.operators import Action, Role
from fivefold.api.views import Page
from fivefold.features.moderation import record, roster
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.io import output
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import option


@click.group()
def operator() -> None:
    """Adds, lists and removes those who may use the console and the admin routes."""


@operator.command()
@click.argument("name")
@option(
    "--role",
    "An auditor reads, a moderator also acts on games and players, and an admin does all.",
    type=options.word(*get_args(Role)),
    required=True,
)
@acting.reason
@options.store
def add(name: str, role: Role, **given: Any) -> None:
    """Adds an operator, and prints their token once."""
    added, token = runner.on_store(
        given, lambda store: roster.add(store, act_of(given), name, role)
    )
    output.result(
        asdict(added.view()) | {"token": token},
        f"{added.name} has the role {added.role}, and this token, which is not shown again:",
        token,
    )


@operator.command("list")
@options.store
def list_operators(**given: Any) -> None:
    """Lists the operators."""
    found = [one.view() for one in runner.on_store(given, roster.everyone)]
    table = output.table(("name", "role", "added"), ((o.name, o.role, o.created_at) for o in found))
    output.result({"items": found}, table if found else "There are no operators.")


@operator.command()
@click.argument("name")
@acting.reason
@options.store
def remove(name: str, **given: Any) -> None:
    """Removes an operator. Their token stops working at once."""
    removed = runner.on_store(given, lambda store: roster.remove(store, act_of(given), name))
    output.result(removed.view(), f"{removed.name} is no longer an operator.")


@click.command()
@option("--limit", "How many to show.", type=click.IntRange(1), default=100)
@option("--all", "Show the whole record.", "everything", is_flag=True)
@option("--cursor", "Go on from the `next` of an earlier page.", default="", show_default=False)
@options.store
def actions(limit: int, everything: bool, cursor: str, **given: Any) -> None:
    """Shows the record of operators' actions, the newest first."""

    async def read(store: Store) -> Page[Action]:
        page = await record.read_page(store, cursor.strip(), 10**15 if everything else limit)
        # JSON is kept for `reapply`, and must hold no name that may be erased later.
        await record.name_targets(store, [] if output.wants_json() else page.items)
        return page

    page = runner.on_store(given, read)
    rows = (
        (o.id, o.at, o.operator, o.via, o.type, target_of(o), o.until, o.reason or None)
        for o in page.items
    )
    headings = ("id", "time", "operator", "via", "action", "target", "until", "reason")
    table = output.table(headings, rows)
    more = [f"There are more: add --cursor {page.next}, or --all."] if page.next else []
    output.result(page, table if page.items else "The record is empty.", *more)


def target_of(action: Action) -> str | None:
    if (voids := action.voids) and voids.disqualified and not voids.whole:
        return f"{action.target} (disqualified: {', '.join(voids.disqualified)})"
    return f"{action.player.name} ({action.target})" if action.player else action.target or None


COMMANDS = (operator, actions)
