"""`fivefold games`, `void` and `unvoid`."""

import sys
from typing import Any, get_args

import rich_click as click

from fivefold.api.operators import GameStatus, GameSummary
from fivefold.api.views import Page
from fivefold.features.games import solos
from fivefold.features.moderation import game_search, lookup, spreadsheets, standings
from fivefold.features.moderation.showing import wait_for_boards
from fivefold.features.rule_sets import catalogue
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings import acting, options, selection
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import Options

_FILTERS = ("player", "rules", "status", "since", "until")


@click.command()
@option("--player", "Only this player's games, by id, name or e-mail.")
@option("--rules", "Only games of this rule set.")
@option("--status", "Only games that stand so.", type=options.word(*get_args(GameStatus)))
@option(
    "--since", "Only games that began then or later. UTC, or give an offset.", type=options.TIME
)
@option("--until", "Only games that began before then.", type=options.TIME)
@option(
    "--limit", "How many to show.", type=click.IntRange(1), show_default="50, or all with --csv"
)
@option("--cursor", "Go on from the `next` of an earlier page.", default="", show_default=False)
@option("--csv", "Print CSV.", "as_csv", is_flag=True)
@option("--holders", "List the players with most open solo games instead.", is_flag=True)
@options.store
def games(limit: int | None, cursor: str, as_csv: bool, holders: bool, **given: Any) -> None:
    """Finds games, the most recently begun first."""
    if holders:
        if cursor or as_csv or any(given[name] for name in _FILTERS):
            raise CannotRun("--holders takes --limit, but no filter, --cursor or --csv.")
        _show_holders(given, limit or 50)
        return
    if as_csv and output.wants_json():
        raise CannotRun("Give --csv or --json, not both.")

    async def find(store: Store) -> Page[GameSummary]:
        player = given["player"] and (await selection.find_player(store, given["player"])).id
        rules = given["rules"] and (await catalogue.in_field(store, given["rules"])).id
        search = game_search.Search(
            player=player or "",
            rules=rules or "",
            status=given["status"],
            since=given["since"],
            until=given["until"],
        )
        found: Page[GameSummary] = Page([], cursor.strip())
        left = limit or (sys.maxsize if as_csv else 50)
        heading = spreadsheets.heading()
        while left and found.next is not None:
            page = await game_search.find(store, search, found.next, min(left, 100))
            found.next, left = page.next, left - len(page.items)
            if as_csv:
                sys.stdout.buffer.writelines([heading, *map(spreadsheets.row, page.items)])
                heading = b""
            else:
                found.items += page.items
        return found

    found = runner.on_store(given, find)
    if not as_csv:
        headings = ("game", "began", "rules", "players and scores", "ending")
        table = output.table(headings, map(_row, found.items))
        more = [f"There may be more: add --cursor {found.next}"] if found.next else []
        output.result(found, table if found.items else "No game fits.", *more)


def _show_holders(given: Options, limit: int) -> None:
    rows = runner.on_store(given, solos.count_all).most_common(limit)
    items = [{"player": player, "open_solo_games": count} for player, count in rows]
    table = output.table(("player", "open solo games"), rows)
    output.result({"items": items}, table if rows else "No solo game is open.")


def _row(game: GameSummary) -> tuple[str, ...]:
    seats = (
        f"{one.player.name} {one.total}"
        + (" (disqualified)" if one.disqualified else " (won)" * (one.result == "win"))
        for one in game.seats
    )
    marks = [mark for mark in ("practice", "private", "voided", "unrated") if getattr(game, mark)]
    ending = ", ".join([(game.ending or game.status).replace("_", " "), *marks])
    return game.id, game.created_at or "", game.rules, ", ".join(seats), ending


# FIVEFOLD_PLAYER may be set for `games`, and must not narrow a void.
_one_seat = option(
    "--player", "Only this player's seat, by id, name or e-mail.", envvar="FIVEFOLD_VOID_PLAYER"
)


@click.command()
@click.argument("game")
@_one_seat
@acting.required_reason
@options.store
def void(game: str, **given: Any) -> None:
    """Takes a finished game, one seat or an imported result off the boards, profiles and rivals."""
    _change(given, "void", game)


@click.command()
@click.argument("game")
@_one_seat
@acting.required_reason
@options.store
def unvoid(game: str, **given: Any) -> None:
    """Lets all of a game count again, or one seat."""
    _change(given, "unvoid", game)


def _change(given: Options, kind: standings.Kind, typed: str) -> None:
    async def change(store: Store) -> tuple[GameSummary, bool]:
        imported, who = (
            await game_search.imported_summary(store, lookup.cleaned(typed)),
            given["player"],
        )
        game = imported.id if imported else await selection.find_game(store, typed)
        player = None if who is None else (await selection.find_player(store, who)).id
        changed = await standings.change(store, acting.act_of(given), kind, game, player)
        await wait_for_boards(store)
        shown = await game_search.imported_summary(store, game)
        return shown or (await game_search.summaries(store, [game]))[0], changed

    game, changed = runner.on_store(given, change)
    state = f"{'is voided' if game.voided else 'counts'} {'now' if changed else 'already'}"
    if not game.voided and (names := [one.player.name for one in game.seats if one.disqualified]):
        state = f"{'now' if changed else 'already'} counts for all but {', '.join(names)}"
    output.result(game, f"Game {game.id} {state}.")


COMMANDS = (games, void, unvoid)
