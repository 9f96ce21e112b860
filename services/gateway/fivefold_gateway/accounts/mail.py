"""Mails the links that reset a password or confirm an address, and the notice of a new address.

The first try is the gateway's, so links also go out on a site that runs no delivery service.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

from fivefold.features.deliveries import outbox
from fivefold.features.deliveries.messages import Mail, Message, mail_message
from fivefold.features.deliveries.outcomes import Outcome
from fivefold.features.players.account import Account
from fivefold.mail import former_address
from fivefold.mail.letters import Page
from fivefold.mail.postman import Postman
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store

RESET_LIFE_MS = 3600 * 1000
CONFIRMATION_LIFE_MS = 3 * 24 * 3600 * 1000
_LONGEST_TRY_MS = 120_000


class Mailer:
    def __init__(self, store: Store, postman: Postman) -> None:
        self._store = store
        self._postman = postman
        self._sending: set[asyncio.Task[None]] = set()

    def send_link(self, page: Page, account: Account, code: str, language: str) -> None:
        """Mails a link in the background, so that the reply's time does not reveal an account.

        `account` is as it was stored with the link, so the first try needs nothing from the store.
        """
        if link := account.link(page):
            postman, player = self._postman, account.id
            mail = Mail(player, postman.branding.language_of(language), link.expires_at)
            message = mail_message(page, mail, self._store.clock.now())
            letter = postman.letters.link(page, account.name, code, language)
            self._in_background(
                self._try(message, lambda: postman.send(player, link.email, letter))
            )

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

    async def _try(self, message: Message, send: Callable[[], Awaitable[Outcome]]) -> None:
        with suppress(StoreError):
            # In case this process dies while it tries.
            await outbox.put_off(self._store, outbox.MAIL, message, _LONGEST_TRY_MS)
        with suppress(StoreError):
            await outbox.settle(self._store, outbox.MAIL, message, await send())
