"""Changing an e-mail address, and confirming one by a link."""

from collections.abc import Callable

from msgspec.structs import replace

from fivefold.api import bodies, views
from fivefold.api.problems import Refusal, invalid
from fivefold.features.players import accounts, names
from fivefold.features.players.account import Account, Confirmation
from fivefold.features.players.credentials import new_secret, secret_hash
from fivefold_gateway.accounts import links, own_account
from fivefold_gateway.accounts.mail import CONFIRMATION_LIFE_MS
from fivefold_gateway.accounts.sessions import Caller
from fivefold_gateway.gateway import Gateway


async def change(gateway: Gateway, network: str, caller: Caller, form: bodies.EmailBody) -> None:
    """Changes the address. With mail on, the old one stays until the new is confirmed."""
    own_account.need_registered(caller)
    email = names.clean_email(form.email)
    await own_account.check_password(gateway, caller, form.current_password)
    # Before the answer can tell whether the address has an account.
    await _take_limits(gateway, network, caller)
    if gateway.mailer is None:
        await own_account.change(gateway, caller, lambda old: _moved(old, email, confirmed=False))
    elif email == caller.account.email and caller.account.email_confirmed:
        await own_account.change(gateway, caller, lambda old: replace(old, confirmation=None))
    else:
        await accounts.check_email_is_free(gateway.store, caller.account.id, email)
        await _send_link(gateway, caller, email, form.language)


async def ask_for_link(gateway: Gateway, network: str, caller: Caller, language: str) -> None:
    """Mails a link to the pending address, or else to the account's own if it is unconfirmed."""
    own_account.need_registered(caller)
    if gateway.mailer is None:
        raise Refusal("not_found", "This site sends no e-mail, so it confirms no addresses.")
    account = caller.account
    unconfirmed = None if account.email_confirmed else account.email
    if email := pending(gateway, account) or unconfirmed:
        await _take_limits(gateway, network, caller)
        await _send_link(gateway, caller, email, language)


async def confirm(gateway: Gateway, network: str, code: str) -> views.Player:
    """Confirms an address. It needs no token, since mail is often read on another device.

    It is safe to repeat.
    """
    await gateway.limits.take("sign_ins", network)
    store, code = gateway.store, code.strip()

    def confirmed(old: Account) -> Account:
        link = links.opened_link(old, "confirm", code, store.clock.now())
        if old.hidden:
            raise invalid("code", "belongs to a banned account")
        former = dict.fromkeys([*old.former_emails, old.email])
        untold = tuple(one for one in former if one and one != link.email)
        return replace(_moved(old, link.email, confirmed=True), former_emails=untold)

    if not (account := await accounts.by_secret(store, code)):
        raise invalid("code", links.UNKNOWN)
    changed = await accounts.change(store, account.id, confirmed)
    if gateway.mailer and changed.email != account.email:
        gateway.mailer.tell_former_address(changed)
    return changed.player


def pending(gateway: Gateway, account: Account) -> str | None:
    """Returns the address that will replace the account's own once its link is opened."""
    link = account.confirmation
    if link and link.email != account.email and gateway.store.clock.now() < link.expires_at:
        return link.email
    return None


def new_link(gateway: Gateway, player: str, email: str) -> tuple[str, Callable[[Account], Account]]:
    """Returns a new confirmation code, and the edit that stores it in the account."""
    code, expires_at = new_secret(player), gateway.store.clock.now() + CONFIRMATION_LIFE_MS
    link = Confirmation(secret_hash(code), expires_at, email)
    return code, lambda old: replace(old, confirmation=link)


async def _take_limits(gateway: Gateway, network: str, caller: Caller) -> None:
    await gateway.limits.take("resets", network)
    await gateway.limits.take("resets", caller.account.id)


async def _send_link(gateway: Gateway, caller: Caller, email: str, language: str) -> None:
    assert gateway.mailer
    code, edit = new_link(gateway, caller.account.id, email)
    account = await own_account.change(gateway, caller, edit)
    gateway.mailer.send_link("confirm", account, code, language)


def _moved(old: Account, email: str, *, confirmed: bool) -> Account:
    if email == old.email:
        return replace(old, email_confirmed=confirmed or old.email_confirmed)
    # A link in the old mailbox must not open the account any more.
    link = old.confirmation if confirmed else None
    return replace(old, email=email, email_confirmed=confirmed, reset=None, confirmation=link)
