"""Builds the bot service, and keeps each bot signed in."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

import structlog

from fivefold.api.coach import BOTS, Bot
from fivefold.client import Client, Refusal
from fivefold.solver.tables import ValueTables
from fivefold_bot.judgement import Judgement
from fivefold_bot.player import Player

SignIn = Callable[[Bot], Awaitable[str]]
"""Gives a new token."""

# Short, because a bot tries again by itself, from the game as it then stands.
_PATIENCE_SECONDS = 5
_LONGEST_PAUSE = 60

log = structlog.get_logger()


async def serve(url: str, folder: Path, sign_in: SignIn) -> None:
    """Runs the bots. `folder` is where the solver's tables are kept."""
    async with ValueTables(folder) as tables, asyncio.TaskGroup() as tasks:
        for bot in BOTS:
            tasks.create_task(_keep_playing(bot, url, Judgement(bot.level, tables), sign_in))


async def _keep_playing(bot: Bot, url: str, judgement: Judgement, sign_in: SignIn) -> None:
    pause = 0.0
    while True:
        token = await sign_in(bot)
        # A bot has no use for proof of fair dice, which would cost memory for each open game.
        async with Client(url, token, patience=_PATIENCE_SECONDS, check_dice=False) as client:
            try:
                await _reach(client)
                log.info("ready to play", bot=bot.id, url=client.url)
                pause = 0
                await Player(bot.id, client, judgement).run()
            except* Refusal as refusals:
                # Once is a session that was ended, and the next token mends that.
                if pause:
                    log.warning(
                        "turned away; check that --url is a gateway of this store,"
                        " and that the bot is not banned",
                        bot=bot.id,
                        reason=str(refusals.exceptions[0]),
                    )
        await asyncio.sleep(pause)
        pause = min(2 * pause + 1, _LONGEST_PAUSE)


async def _reach(client: Client) -> None:
    while True:
        try:
            await client.me()
            return
        except (Refusal, OSError) as error:
            if isinstance(error, Refusal) and error.code != "unavailable":
                raise
            log.warning("waiting for the gateway", reason=str(error))
            await asyncio.sleep(1)
