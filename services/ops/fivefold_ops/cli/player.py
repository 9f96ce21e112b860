"""`fivefold player`."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import rich_click as click
from msgspec.structs import asdict, astuple

from fivefold import player_data, times
from fivefold.features.moderation import cheats, moderation, record
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.overview import Overview, Summary, read_overview
from fivefold.features.moderation.showing import wait_for_boards
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.cli.audit import force
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import option
from fivefold_ops.settings.selection import find_player
from fivefold_ops.settings.store_options import Options

T = TypeVar("T")

_about_a_player = options.together(
    click.argument("who", metavar="PLAYER"), acting.reason, options.store
)


@click.group()
def player() -> None:
    """Looks after one player, named by id, e-mail address, or name as a board shows it."""


@player.command()
@_about_a_player
def show(who: str, **given: Any) -> None:
    """Shows the account, its statistics and its latest games."""

    async def read(store: Store) -> Overview:
        account = await find_player(store, who)
        await acting.note_reading(store, given, "show_player", account.id)
        return await read_overview(store, account)

    shown = runner.on_store(given, read)
    output.result(shown, *_tell(shown))


def _tell(shown: Overview) -> Iterator[object]:
    marks = [mark for mark in ("guest", "bot", "banned", "erased") if getattr(shown, mark)]
    yield f"{shown.name} ({', '.join([shown.id, *marks])})"
    if not shown.erased:
        sessions = counted(shown.sessions, "session")
        email = (shown.email or "No e-mail address") + " (confirmed)" * shown.email_confirmed
        yield f"{email}, joined {shown.created_at}, {sessions}"
    if shown.ban:
        yield f"Banned until {shown.ban.until or 'further notice'}. {shown.ban.reason}".strip()
    yield ""
    rows = ((rules, *astuple(numbers)) for rules, numbers in shown.stats.items())
    headings = ("rules", "cards", "best", "average", "wins", "ties", "losses", "imported")
    yield output.table(headings, rows)
    yield ""
    yield f"Latest open games: {' '.join(shown.open_games) or 'none'}"
    yield f"Latest ended games: {' '.join(shown.ended_games) or 'none'}"


@player.command()
# FIVEFOLD_UNTIL may be set for `audit`, and must not end a ban.
@option(
    "--until",
    "When the ban ends by itself. UTC, or give an offset.",
    type=options.TIME,
    envvar="FIVEFOLD_BAN_UNTIL",
)
@_about_a_player
def ban(who: str, until: int | None, **given: Any) -> None:
    """Shuts the player out, hides their name and rows, and ends their games with other people.

    The player is told the reason and the end.
    """
    shown = Summary.of(_on_player(given, who, partial(moderation.ban, until=until)))
    ending = f" until {times.to_text(until)}" if until else " with no end"
    output.result(
        shown,
        f"{shown.name} ({shown.id}) is banned{ending}.",
        f"To void their games: fivefold player void-games {shown.id} --since TIME --reason TEXT",
    )


_about_their_games = options.together(
    click.argument("who", metavar="PLAYER"),
    option("--since", "Only games that began then or later.", type=options.TIME),
    option("--until", "Only games that began before then.", type=options.TIME),
    acting.required_reason,
    options.store,
)


@player.command("void-games")
@option("--whole", "Void every seat, for an account that only lost on purpose.", is_flag=True)
@_about_their_games
def void_games(who: str, whole: bool, **given: Any) -> None:
    """Disqualifies the player in their finished games. Opponents keep their cards and wins."""
    done = "Voided" if whole else "Disqualified the player in"
    _change_games(given, who, partial(cheats.void_games, whole=whole), done)


@player.command("unvoid-games")
@_about_their_games
def unvoid_games(who: str, **given: Any) -> None:
    """Undoes `void-games`, with or without --whole."""
    _change_games(given, who, cheats.unvoid_games, "Undid the player's void in")


def _change_games(given: Options, who: str, change: cheats.Change, done: str) -> None:
    async def run(store: Store, act: Act, player: str) -> list[str]:
        games = [game async for game in change(store, act, player, given["since"], given["until"])]
        await wait_for_boards(store)
        return games

    games = _on_player(given, who, run)
    output.result({"games": games}, *games, f"{done} {counted(len(games), 'game')}.")


@player.command()
@_about_a_player
@click.argument("name")
def rename(who: str, name: str, **given: Any) -> None:
    """Gives a registered player another name. They cannot take the old one back."""
    shown = Summary.of(_on_player(given, who, partial(moderation.rename, typed=name)))
    output.result(shown, f"Player {shown.id} is now {shown.name}.")


@player.command()
@option("--yes", "It cannot be undone, so it needs this.", is_flag=True)
@_about_a_player
def erase(who: str, yes: bool, **given: Any) -> None:
    """Erases the player's name, address and sessions. Their games stay, under their id."""
    if not yes:
        raise CannotRun("An erasure cannot be undone. To go on, add --yes.")
    shown = Summary.of(_on_player(given, who, moderation.erase))
    output.result(shown, f"Player {shown.id} is erased.")


@player.command()
@option("--output", "A JSON file; - is standard output.", "name", required=True, metavar="FILE")
@force
@_about_a_player
def export(who: str, name: str, **given: Any) -> None:
    """Writes all that is held about the player."""

    async def write(store: Store) -> str:
        account = await find_player(store, who)
        with files.writing(
            name, force=given["force"], secret=not files.is_standard_output(name)
        ) as file:
            await record.note(store, act_of(given), "export_player", account.id)
            async for piece in player_data.export(store, account.id):
                file.write(piece)
        return account.id

    found = runner.on_store(given, write)
    if not files.is_standard_output(name):
        output.result(
            {"player": found, "file": name}, f"Wrote the data of player {found} to {name}."
        )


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


def _on_player(given: Options, who: str, use_case: Callable[[Store, Act, str], Awaitable[T]]) -> T:
    async def act(store: Store) -> T:
        return await use_case(store, act_of(given), (await find_player(store, who)).id)

    return runner.on_store(given, act)
