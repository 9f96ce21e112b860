"""`fivefold player`."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, Literal, TypeVar

import rich_click as click
from msgspec.structs import asdict, astuple

from fivefold.games import lists
from fivefold.players import moderation
from fivefold.players.overview import Overview, Summary, read_overview
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import options
from fivefold_ops.settings.selection import find_player
from fivefold_ops.settings.store_options import Options

T = TypeVar("T")

_about_a_player = options.together(click.argument("who", metavar="PLAYER"), options.store)


@click.group()
def player() -> None:
    """Looks after one player, named by id, e-mail address, or name as a board shows it."""


@player.command()
@_about_a_player
def show(who: str, **given: Any) -> None:
    """Shows the account, its statistics and its latest games."""

    async def read(store: Store) -> Overview:
        return await read_overview(store, await find_player(store, who), _latest_games)

    shown = runner.on_store(given, read)
    output.result(shown, *_tell(shown))


async def _latest_games(
    store: Store, player: str, status: Literal["active", "ended"], count: int
) -> list[str]:
    return list(map(lists.game_of, await lists.read_rows(store, player, status, "", count)))


def _tell(shown: Overview) -> Iterator[object]:
    marks = [mark for mark in ("guest", "bot", "banned", "erased") if getattr(shown, mark)]
    yield f"{shown.name} ({', '.join([shown.id, *marks])})"
    if not shown.erased:
        sessions = counted(shown.sessions, "session")
        email = (shown.email or "No e-mail address") + " (confirmed)" * shown.email_confirmed
        yield f"{email}, joined {shown.created_at}, {sessions}"
    yield ""
    rows = ((rules, *astuple(numbers)) for rules, numbers in shown.stats.items())
    yield output.table(("rules", "cards", "best", "average", "wins", "ties", "losses"), rows)
    yield ""
    yield f"Latest open games: {' '.join(shown.open_games) or 'none'}"
    yield f"Latest ended games: {' '.join(shown.ended_games) or 'none'}"


@player.command()
@_about_a_player
def ban(who: str, **given: Any) -> None:
    """Ends the player's sessions, refuses their sign-in and takes them off the boards."""
    shown = Summary.of(_on_player(given, who, moderation.ban))
    output.result(shown, f"{shown.name} ({shown.id}) is banned.")


@player.command()
@_about_a_player
def unban(who: str, **given: Any) -> None:
    """Lets the player sign in again, and puts them back on the boards."""
    shown = Summary.of(_on_player(given, who, moderation.unban))
    output.result(shown, f"{shown.name} ({shown.id}) is not banned.")


@player.command("sign-out")
@_about_a_player
def sign_out(who: str, **given: Any) -> None:
    """Ends all of the player's sessions. A guest has no way back in."""
    shown = Summary.of(_on_player(given, who, moderation.sign_out))
    output.result(shown, f"{shown.name} ({shown.id}) is signed out everywhere.")


@player.command("reset-password")
@_about_a_player
def reset_password(who: str, **given: Any) -> None:
    """Sets a random password, prints it once, and ends all sessions."""
    from fivefold_gateway.accounts import passwords

    reset = partial(moderation.reset_password, hash_password=passwords.hashed)
    account, password = _on_player(given, who, reset)
    shown = Summary.of(account)
    output.result(
        asdict(shown) | {"password": password},
        f"{shown.name} ({shown.id}) is signed out everywhere, and has this new password:",
        password,
    )


def _on_player(given: Options, who: str, use_case: Callable[[Store, str], Awaitable[T]]) -> T:
    async def act(store: Store) -> T:
        return await use_case(store, (await find_player(store, who)).id)

    return runner.on_store(given, act)
