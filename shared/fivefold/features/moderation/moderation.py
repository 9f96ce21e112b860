"""What an operator can do to an account. Each gives it as it then is, or raises `Refusal`."""

import secrets
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from fivefold import ids
from fivefold.api.operators import ActionType
from fivefold.api.problems import Refusal, invalid
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.actions import Act, by_server
from fivefold.features.players import accounts, claims, erasure, names
from fivefold.features.players.account import Account
from fivefold.store.opening import Store

# Without the letters and digits that are mistaken for each other.
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


async def ban(store: Store, act: Act, player: str, until: int | None = None) -> Account:
    """The clean-up then ends the player's open games with other people."""
    if until is not None and until <= store.clock.now():
        raise invalid("until", "is in the past; leave it out for a ban with no end")

    def banned(old: Account) -> Account:
        terms = replace(
            old, banned=True, ban_reason=act.reason or old.ban_reason, banned_until=until
        )
        return replace(terms, sessions=(), suspended=old.sessions or old.suspended, reset=None)

    return await _change(store, act, "ban", player, banned, until)


async def unban(store: Store, act: Act, player: str) -> Account:
    return await _change(store, act, "unban", player, _unbanned)


async def lift_ban_if_over(store: Store, player: str) -> None:
    def if_over(old: Account) -> Account:
        return _unbanned(old) if (old.banned_until or now + 1) <= now else old

    now = store.clock.now()
    entry = record.action(store, by_server("The ban has run out."), "unban", player)
    await accounts.change(store, player, if_over, actions.encode(entry))


async def rename(store: Store, act: Act, player: str, typed: str) -> Account:
    """The player cannot take the old name back, unless a moderator gives it to them."""
    name = names.clean_name(typed)

    def renamed(old: Account) -> Account:
        _need_registered(old, "no name of their own")
        if name == old.name:
            return old
        barred = (one for one in old.barred_names if not claims.look_alike(one, name))
        return replace(old, name=name, moderated_name=name, barred_names=(*barred, old.name))

    return await _change(store, act, "rename", player, renamed)


async def erase(store: Store, act: Act, player: str) -> Account:
    """The clean-up then ends the player's open games."""
    if ids.is_bot(player):
        raise Refusal("invalid_request", "A bot has no personal data to erase. Ban it instead.")
    entry = actions.encode(record.action(store, act, "erase", player))
    account = await accounts.change(store, player, Account.erasure, entry)
    await erasure.finish(store.connection, player)
    return account


async def sign_out(store: Store, act: Act, player: str) -> Account:
    def signed_out(old: Account) -> Account:
        return replace(old, sessions=(), suspended=(), sign_in_links=())

    return await _change(store, act, "sign_out", player, signed_out)


async def reset_password(
    store: Store, act: Act, player: str, hash_password: Callable[[str], Awaitable[str]]
) -> tuple[Account, str]:
    """Sets a random password and returns it too. The gateway does the hashing, and paces it."""
    groups = ("".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(4)) for _ in range(4))
    password = "-".join(groups)
    hashed = await hash_password(password)

    def reset(old: Account) -> Account:
        _need_registered(old, "no password")
        return old.with_password(hashed)

    return await _change(store, act, "reset_password", player, reset), password


def _unbanned(old: Account) -> Account:
    # A guest has no password to come back with.
    sessions = old.suspended if old.guest and old.banned else old.sessions
    return replace(
        old, banned=False, ban_reason="", banned_until=None, sessions=sessions, suspended=()
    )


def _need_registered(account: Account, lacking: str) -> None:
    if account.guest or ids.is_bot(account.id):
        kind = "guest" if account.guest else "bot"
        raise Refusal("invalid_request", f"{account.name} is a {kind}, with {lacking}.")


async def _change(
    store: Store,
    act: Act,
    kind: ActionType,
    player: str,
    edit: Callable[[Account], Account],
    until: int | None = None,
) -> Account:
    def unless_erased(old: Account) -> Account:
        if old.erased:
            detail = f"The account of player {old.id} is erased; nothing is left to change."
            raise Refusal("invalid_request", detail)
        return edit(old)

    entry = actions.encode(record.action(store, act, kind, player, until=until))
    return await accounts.change(store, player, unless_erased, entry)
