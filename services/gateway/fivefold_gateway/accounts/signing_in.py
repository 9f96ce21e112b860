"""The ways to get a token: as a guest, by registering, by signing in, by a password reset.

`network` is where the request came from, as the rate limits count it.
"""

import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext

from msgspec.structs import replace

from fivefold import ids
from fivefold.api import bodies, views
from fivefold.api.problems import Banned, Refusal, invalid
from fivefold.engine.idempotency import new_key
from fivefold.features.players import accounts, names, old_passwords, spelling
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import new_secret, secret_hash
from fivefold_gateway.accounts import addresses, captcha, links, passwords
from fivefold_gateway.accounts.mail import RESET_LIFE_MS
from fivefold_gateway.accounts.sessions import Caller, unauthenticated
from fivefold_gateway.gateway import Gateway


async def join_as_guest(gateway: Gateway, network: str) -> views.Session:
    await gateway.limits.take("guests", network)
    return await _create(gateway, network, lambda guest: guest)


async def register(
    gateway: Gateway, network: str, caller: Caller | None, form: bodies.RegisterBody
) -> views.Session:
    """Creates an account. If the caller is a guest, that guest becomes the account."""
    name = names.clean_name(form.name, gateway.settings.branding.reserved_names)
    email = names.clean_email(form.email)
    passwords.check_new(form.password)
    await gateway.limits.take("registrations", network)
    async with AsyncExitStack() as checks:
        if gateway.settings.captcha:
            answer = captcha.answered(gateway.store, form.captcha_id, form.captcha_answer)
            await checks.enter_async_context(answer)
        hashed = await passwords.hashed(form.password)
        account: Account
        code = ""

        def registered(guest: Account) -> Account:
            nonlocal account, code
            account = replace(guest, name=name, email=email, password=hashed, guest=False)
            if gateway.mailer:
                code, with_link = addresses.new_link(gateway, guest.id, email)
                account = with_link(account)
            return account

        session = await create_or_promote(gateway, network, caller, registered)
    if gateway.mailer:
        gateway.mailer.send_link("confirm", account, code, form.language)
    return session


async def sign_in(gateway: Gateway, network: str, login: str, password: str) -> views.Session:
    await gateway.limits.take("sign_ins", network)
    account = await accounts.by_login(gateway.store, login)
    await gateway.limits.take("sign_ins", account.id if account else spelling.fold_login(login))
    wrong = Refusal("unauthenticated", "The login or the password is wrong. Check both.")
    stored = account.password if account else None
    if not await passwords.matches(stored, password) or not account:
        raise wrong
    if old_passwords.is_old(stored):
        own = await passwords.hashed(password)
        account = await accounts.change(
            gateway.store,
            account.id,
            lambda latest: replace(latest, password=own) if latest.password == stored else latest,
        )
        # Another sign-in may have replaced the hash first, or a reset the password.
        if account.password != own and not await passwords.matches(account.password, password):
            raise wrong

    def unchanged(latest: Account) -> Account:
        if latest.password != account.password:
            raise wrong
        return latest

    return await open_session(gateway, account.id, unchanged)


async def ask_for_reset(gateway: Gateway, network: str, form: bodies.ResetRequestBody) -> None:
    """Mails a reset link, without revealing whether there is such an account."""
    if gateway.mailer is None:
        raise Refusal("not_found", "This site sends no e-mail. Ask its operator for a reset.")
    await gateway.limits.take("resets", network)
    account = await accounts.by_login(gateway.store, form.login)
    await gateway.limits.take("resets", account.id if account else spelling.fold_login(form.login))
    if account and account.email and not account.hidden:
        code = new_secret(account.id)
        reset = (secret_hash(code), gateway.store.clock.now() + RESET_LIFE_MS)

        def with_code(old: Account) -> Account:
            return old if old.hidden or old.email != account.email else replace(old, reset=reset)

        changed = await accounts.change(gateway.store, account.id, with_code)
        gateway.mailer.send_link("reset", changed, code, form.language)


async def check_reset(gateway: Gateway, network: str, code: str) -> views.Player:
    """Returns the player whose password the code would set."""
    await gateway.limits.take("sign_ins", network)
    account = await accounts.by_secret(gateway.store, code.strip())
    return _holder_of_reset(gateway, account, code).player


async def reset_password(gateway: Gateway, network: str, code: str, password: str) -> views.Session:
    passwords.check_new(password)
    player = await check_reset(gateway, network, code)
    hashed = await passwords.hashed(password)

    def reset(old: Account) -> Account:
        # The code came by mail, which proves the address too.
        account = _holder_of_reset(gateway, old, code)
        return replace(account.with_password(hashed), email_confirmed=True)

    return await open_session(gateway, player.id, reset)


def _holder_of_reset(gateway: Gateway, account: Account | None, code: str) -> Account:
    if not account:
        raise invalid("code", links.UNKNOWN)
    links.opened_link(account, "reset", code.strip(), gateway.store.clock.now())
    return account


async def create_or_promote(
    gateway: Gateway,
    network: str | None,
    caller: Caller | None,
    edit: Callable[[Account], Account],
    ends_at: int | None = None,
) -> views.Session:
    """Creates a player, or turns the calling guest into a registered one.

    A new player counts toward the limits of `network`, which is None for a studio's own backend.
    """
    if caller is None or not caller.account.guest:
        return await _create(gateway, network, edit, ends_at)

    def promoted(guest: Account) -> Account:
        if not (guest.guest and guest.admits(caller.session)):
            raise unauthenticated()
        return edit(guest)

    return await open_session(gateway, caller.account.id, promoted, ends_at)


async def _create(
    gateway: Gateway,
    network: str | None,
    edit: Callable[[Account], Account],
    ends_at: int | None = None,
) -> views.Session:
    store = gateway.store
    if gateway.store_health.nearly_full:
        raise Refusal("unavailable", "The store is nearly full, so it takes no new players.", 60)
    room = nullcontext() if network is None else gateway.play.room.taken(network, new_key())
    async with room:
        while True:
            player = ids.player_id(secrets.token_bytes(10))
            token = new_secret(player, ends_at)
            guest = Account(player, names.guest_name(player), store.clock.now(), guest=True)
            account = edit(guest).signed_in(token)
            if await accounts.create(store, account):
                return views.Session(token, account.player)


async def open_session(
    gateway: Gateway, player: str, edit: Callable[[Account], Account], ends_at: int | None = None
) -> views.Session:
    token = new_secret(player, ends_at)

    def admit(old: Account) -> Account:
        new = edit(old)
        if new.banned:
            raise Banned("blocked", new.ban)
        return new.signed_in(token)

    account = await accounts.change(gateway.store, player, admit)
    gateway.sessions.enforce(account)
    return views.Session(token, account.player)
