"""Writes and sends the mail in the outbox. What has lost its point by then is dropped."""

from functools import partial
from typing import cast

import msgspec

from fivefold.engine.job import Job
from fivefold.features.deliveries import outbox
from fivefold.features.deliveries.messages import Mail, Message
from fivefold.features.deliveries.outcomes import DROPPED, Outcome
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import new_secret, secret_hash
from fivefold.mail import former_address
from fivefold.mail.letters import Page
from fivefold.mail.postman import Postman
from fivefold.store.opening import Store
from fivefold_delivery.courier import Courier
from fivefold_delivery.reminders import REMINDER, waiting_for, wants_reminders

_AT_ONCE = 4
_MOST_LISTED = 100
_TIMEOUT_SECONDS = 60


def mailing(store: Store, postman: Postman, remind_after_ms: int) -> Job:
    """Makes the job that sends mail. It has its own lease, since some workers have no server."""

    async def send(message: Message) -> Outcome:
        mail = msgspec.json.decode(message.body, type=Mail)
        if not (account := await accounts.get(store, mail.player)) or account.hidden:
            return DROPPED
        if message.type == REMINDER:
            is_latest = mail.reminded_at == account.reminded_at
            return await _remind(store, postman, account, remind_after_ms) if is_latest else DROPPED
        if message.type == former_address.ADDRESS_CHANGED:
            return await former_address.tell(store, postman, account)
        return await _send_link(store, postman, cast(Page, message.type), mail)

    return Courier(store, outbox.MAIL, send, _AT_ONCE, _TIMEOUT_SECONDS).job(lease=outbox.MAIL)


async def _remind(store: Store, postman: Postman, account: Account, after_ms: int) -> Outcome:
    waiting = await waiting_for(store, account.id, after_ms) if wants_reminders(account) else []
    if not waiting:
        return DROPPED
    waiting = waiting[:_MOST_LISTED]
    others = await accounts.players(store, (other for one in waiting for other in one.others))
    names = {player.id: player.name for player in others.values()}
    letter = postman.letters.reminder(account, waiting, names)
    return await postman.send(account.id, account.email or "", letter)


async def _send_link(store: Store, postman: Postman, page: Page, mail: Mail) -> Outcome:
    """Only a code's hash is stored, so each try has a new code. They all end together."""
    code = new_secret(mail.player)
    renewing = partial(_with_code, page, mail.expires_at, secret_hash(code))
    if mail.expires_at <= store.clock.now():
        return DROPPED
    account = await accounts.change(store, mail.player, renewing)
    if not (link := account.link(page)) or link.expires_at != mail.expires_at:
        return DROPPED
    letter = postman.letters.link(page, account.name, code, mail.language)
    return await postman.send(account.id, link.email, letter)


def _with_code(page: Page, expires_at: int, hashed: bytes, old: Account) -> Account:
    if not (link := old.link(page)) or link.expires_at != expires_at:
        return old
    return old.with_further_code(page, hashed)
