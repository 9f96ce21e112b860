"""Asking for mail about games that wait, and stopping it."""

import hmac

from msgspec.structs import replace

from fivefold.api.problems import Refusal, invalid
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import new_secret, secret_hash
from fivefold.features.players.keys import REMINDERS
from fivefold_gateway.accounts import own_account
from fivefold_gateway.accounts.sessions import Caller
from fivefold_gateway.gateway import Gateway


async def turn_on(gateway: Gateway, caller: Caller, language: str) -> None:
    player = caller.account.id
    if gateway.mailer is None:
        raise Refusal("not_found", "This site sends no e-mail.")
    if not caller.account.email_confirmed:
        raise Refusal("invalid_request", "Reminders need a confirmed address. Confirm yours first.")

    language = gateway.settings.branding.language_of(language)

    def asking(old: Account) -> Account:
        code = old.unsubscribe_code or new_secret(player)
        return replace(old, reminders=language, unsubscribe_code=code)

    await own_account.change(gateway, caller, asking)
    await gateway.store.connection.one(REMINDERS, "ZADD", REMINDERS, 0, player, confirmed=True)


async def turn_off(gateway: Gateway, caller: Caller) -> None:
    await own_account.change(gateway, caller, _without)


async def unsubscribe(gateway: Gateway, code: str) -> None:
    """Stops reminders. It has no rate limit, since a mail provider calls it for many players."""
    account = await accounts.by_secret(gateway.store, code := code.strip())
    known = account.unsubscribe_code if account else ""
    if not account or not hmac.compare_digest(*map(secret_hash, (known, code))):
        raise invalid("code", "is not one from a reminder; copy the whole link")
    await accounts.change(gateway.store, account.id, _without)


def _without(account: Account) -> Account:
    return replace(account, reminders="")
