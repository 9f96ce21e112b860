"""`fivefold player`."""

import secrets
from collections.abc import Callable, Iterator
from typing import Any

import rich_click as click
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from fivefold import ids, times
from fivefold.api.views import Stats
from fivefold.games import lists
from fivefold.players import accounts
from fivefold.players.accounts import Account
from fivefold.players.profiles import read_stats
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import options
from fivefold_ops.settings.selection import find_player
from fivefold_ops.settings.store_options import Options

# Without the letters and digits that are mistaken for each other.
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_GAMES_SHOWN = 10

_about_a_player = options.together(click.argument("who", metavar="PLAYER"), options.store)


class Shown(Struct):
    """An account without its secrets."""

    id: str
    name: str
    guest: bool
    bot: bool
    email: str | None
    created_at: str | None
    banned: bool
    erased: bool
    sessions: int

    @classmethod
    def of(cls, account: Account) -> "Shown":
        created = None if account.erased else times.to_text(account.created_at)
        state = (account.banned, account.erased, len(account.sessions))
        return cls(
            account.id,
            account.name,
            account.guest,
            ids.is_bot(account.id),
            account.email,
            created,
            *state,
        )


@click.group()
def player() -> None:
    """Looks after one player, named by id, e-mail address, or name as a board shows it."""


@player.command()
@_about_a_player
def show(who: str, **given: Any) -> None:
    """Shows the account, its statistics and its latest games."""

    async def read(store: Store) -> tuple[Shown, dict[str, Stats], dict[str, list[str]]]:
        account = await find_player(store, who)
        [stats] = await read_stats(store, [account.id])
        active = await lists.read_rows(store, account.id, "active", "", _GAMES_SHOWN)
        ended = await lists.read_rows(store, account.id, "ended", "", _GAMES_SHOWN)
        games = {"open_games": active, "ended_games": ended}
        listed = {name: list(map(lists.game_of, rows)) for name, rows in games.items()}
        return Shown.of(account), stats, listed

    shown, stats, games = runner.on_store(given, read)
    output.result(asdict(shown) | {"stats": stats} | games, *_tell(shown, stats, games))


def _tell(shown: Shown, stats: dict[str, Stats], games: dict[str, list[str]]) -> Iterator[object]:
    marks = [mark for mark in ("guest", "bot", "banned", "erased") if getattr(shown, mark)]
    yield f"{shown.name} ({', '.join([shown.id, *marks])})"
    if not shown.erased:
        sessions = counted(shown.sessions, "session")
        yield f"{shown.email or 'No e-mail address'}, joined {shown.created_at}, {sessions}"
    yield ""
    rows = ((rules, *astuple(numbers)) for rules, numbers in stats.items())
    yield output.table(("rules", "cards", "best", "average", "wins", "ties", "losses"), rows)
    yield ""
    for name, listed in games.items():
        yield f"Latest {name.replace('_', ' ')}: {' '.join(listed) or 'none'}"


@player.command()
@_about_a_player
def ban(who: str, **given: Any) -> None:
    """Ends the player's sessions, refuses their sign-in and takes them off the boards."""
    shown = _change(given, who, lambda old: replace(old, banned=True, sessions=(), reset=None))
    output.result(shown, f"{shown.name} ({shown.id}) is banned.")


@player.command()
@_about_a_player
def unban(who: str, **given: Any) -> None:
    """Lets the player sign in again, and puts them back on the boards."""
    shown = _change(given, who, lambda old: replace(old, banned=False))
    output.result(shown, f"{shown.name} ({shown.id}) is not banned.")


@player.command("sign-out")
@_about_a_player
def sign_out(who: str, **given: Any) -> None:
    """Ends all of the player's sessions. A guest has no way back in."""
    shown = _change(given, who, lambda old: replace(old, sessions=()))
    output.result(shown, f"{shown.name} ({shown.id}) is signed out everywhere.")


@player.command("reset-password")
@_about_a_player
def reset_password(who: str, **given: Any) -> None:
    """Sets a random password, prints it once, and ends all sessions."""
    from fivefold_gateway.accounts import passwords

    groups = ("".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(4)) for _ in range(4))
    password = "-".join(groups)
    hashed = runner.run(passwords.hashed(password))

    def reset(old: Account) -> Account:
        if old.guest or ids.is_bot(old.id):
            raise CannotRun(f"{old.name} is a {'guest' if old.guest else 'bot'}, with no password.")
        return replace(old, password=hashed, sessions=(), reset=None)

    shown = _change(given, who, reset)
    output.result(
        asdict(shown) | {"password": password},
        f"{shown.name} ({shown.id}) is signed out everywhere, and has this new password:",
        password,
    )


def _change(given: Options, who: str, edit: Callable[[Account], Account]) -> Shown:
    def unless_erased(old: Account) -> Account:
        if old.erased:
            raise CannotRun(f"Player {old.id} has erased their account; nothing is left to change.")
        return edit(old)

    async def change(store: Store) -> Account:
        return await accounts.change(store, (await find_player(store, who)).id, unless_erased)

    return Shown.of(runner.on_store(given, change))
