"""`fivefold mirror`."""

import asyncio
from contextlib import suppress
from typing import Any

import rich_click as click

from fivefold.runtime import logs
from fivefold.store.archive import database_url
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings import options
from fivefold_ops.settings.options import Typed, option


def _token(text: str) -> str:
    if not (text.strip().isascii() and text.strip().isprintable()):
        raise ValueError("it has characters that no token has")
    return text


@click.command()
@click.argument("url", envvar=options.variable("url"))
@option(
    "--into",
    "Where the tables go: sqlite:PATH or postgresql://…",
    type=Typed("url", database_url),
    required=True,
)
@option("--once", "Stop when the tables are up to date.", is_flag=True)
@option("--token", "A token, if the site needs one for reading.", type=Typed("token", _token))
@options.logging
@options.as_json
def mirror(**given: Any) -> None:
    """Keeps SQL tables of the players and finished games of the site at URL."""
    from fivefold.client import Client
    from fivefold_ops.mirror import following

    async def work() -> None:
        logs.configure("mirror", given["log_level"], given["log_format"])
        try:
            client = Client(given["url"], given["token"], patience=30)
        except ValueError as error:
            raise CannotRun(str(error)) from None
        async with client:
            if not given["once"]:
                # It runs until it is stopped, so that is no failure.
                with suppress(asyncio.CancelledError):
                    await following.follow(client, given["into"])
                return
            counts = await following.copy_once(client, given["into"])
        games = output.counted(counts["games"], "game")
        players = output.counted(counts["players"], "player")
        output.result(counts, f"The mirror is up to date, with {games} and {players}.")

    # httpx keeps each reply in a cycle, so memory stays flat only if those are collected.
    runner.run(work(), makes_cycles=True)
