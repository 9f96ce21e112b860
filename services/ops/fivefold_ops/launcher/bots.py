"""The bots' accounts. Only this side touches the store; the bot service gets tokens."""

import asyncio
from contextlib import suppress

import structlog
from msgspec.structs import replace

from fivefold.api.coach import BOTS, Bot
from fivefold.features.players import accounts
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.errors import CannotRun
from fivefold_ops.launcher import services
from fivefold_ops.settings.store_options import Options

_LONGEST_PAUSE = 30

log = structlog.get_logger()


async def run(given: Options) -> None:
    from fivefold_bot.service import serve

    async def sign_in(bot: Bot) -> str:
        if token := first.pop(bot, None):
            return token
        pause = 1
        while True:
            try:
                async with services.service_store(given, for_bots=True) as store:
                    return await accounts.sign_in_bot(store, bot.id, bot.name)
            except (StoreError, CannotRun) as error:
                log.warning("could not sign in", bot=bot.id, reason=str(error))
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    services.keep_numpy_to_one_thread()
    first: dict[Bot, str] = {}
    async with services.service_store(given, for_bots=True) as store:
        # A store that takes no writes for now is no reason to end.
        with suppress(StoreError):
            for bot in BOTS:
                first[bot] = await accounts.sign_in_bot(store, bot.id, bot.name)
    with services.probes(given):
        await serve(given["url"], Folder(given["data"]).tables, sign_in)


async def show(store: Store, shown: bool) -> None:
    """/v1/bots lists those with a session, so `up` settles that before the service has started.

    A bot service that runs elsewhere signs in again by itself.
    """
    found = await accounts.get_many(store, (bot.id for bot in BOTS))
    for bot in BOTS:
        listed = bot.id in found and bool(found[bot.id].sessions)
        if shown and not listed:
            await accounts.sign_in_bot(store, bot.id, bot.name)
        elif listed and not shown:
            await accounts.change(store, bot.id, lambda old: replace(old, sessions=()))
