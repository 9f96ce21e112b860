"""Mails the links that reset a password or confirm an address, and the notice of a new address.

The first try is the gateway's, so links also go out on a site that runs no delivery service.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

import structlog

from fivefold.features.deliveries import outbox
from fivefold.features.deliveries.messages import Mail, Message, mail_message
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.mail import former_address
from fivefold.mail.letters import Page
from fivefold.mail.postman import Postman
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

RESET_LIFE_MS = 3600 * 1000
CONFIRMATION_LIFE_MS = 3 * 24 * 3600 * 1000
_LONGEST_TRY_MS = 120_000

log = structlog.get_logger()


class Mailer:
    def __init__(self, store: Store, postman: Postman) -> None:
        self._store = store
        self._postman = postman
        self._sending: set[asyncio.Task[None]] = set()

    def send_link(self, page: Page, player: str, code: str, language: str) -> None:
        """Mails a link in the background, so that the reply's time does not reveal an account."""
        self._in_background(self._send(page, player, code, language))

    def tell_former_address(self, account: Account) -> None:
        store = self._store
        message = mail_message(former_address.ADDRESS_CHANGED, Mail(account.id), store.clock.now())
        self._in_background(
            self._try(message, lambda: former_address.tell(store, self._postman, account))
        )

    def _in_background(self, sending: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(sending, name="mail")
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _send(self, page: Page, player: str, code: str, language: str) -> None:
        store = self._store
        try:
            account = await accounts.get(store, player)
        except StoreError as error:
            log.error("cannot mail a link", player=player, reason=str(error))
            return
        if not account or not (link := account.link(page)):
            return
        mail = Mail(player, self._postman.branding.language_of(language), link.expires_at)
        message = mail_message(page, mail, store.clock.now())
        letter = self._postman.letters.link(page, account.name, code, language)
        await self._try(message, lambda: self._postman.send(player, link.email, letter))

    async def _try(self, message: Message, send: Callable[[], Awaitable[Outcome]]) -> None:
        with suppress(StoreError):
            # In case this process dies while it tries.
            await outbox.put_off(self._store, outbox.MAIL, message, _LONGEST_TRY_MS)
        with suppress(StoreError):
            await outbox.settle(self._store, outbox.MAIL, message, await send())
