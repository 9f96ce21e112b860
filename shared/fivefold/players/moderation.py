"""What an operator can do to an account. Each gives it as it then is, or raises `Refusal`."""

import secrets
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.players import accounts
from fivefold.players.accounts import Account
from fivefold.store.opening import Store

# Without the letters and digits that are mistaken for each other.
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


async def ban(store: Store, player: str) -> Account:
    return await _change(
        store, player, lambda old: replace(old, banned=True, sessions=(), reset=None)
    )


async def unban(store: Store, player: str) -> Account:
    return await _change(store, player, lambda old: replace(old, banned=False))


async def sign_out(store: Store, player: str) -> Account:
    return await _change(store, player, lambda old: replace(old, sessions=()))


async def reset_password(
    store: Store, player: str, hash_password: Callable[[str], Awaitable[str]]
) -> tuple[Account, str]:
    """Also gives the new, random password. Hashing is the gateway's, which paces it."""
    groups = ("".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(4)) for _ in range(4))
    password = "-".join(groups)
    hashed = await hash_password(password)

    def reset(old: Account) -> Account:
        if old.guest or ids.is_bot(old.id):
            kind = "guest" if old.guest else "bot"
            raise Refusal("invalid_request", f"{old.name} is a {kind}, with no password.")
        return old.with_password(hashed)

    return await _change(store, player, reset), password


async def _change(store: Store, player: str, edit: Callable[[Account], Account]) -> Account:
    def unless_erased(old: Account) -> Account:
        if old.erased:
            detail = f"Player {old.id} has erased their account; nothing is left to change."
            raise Refusal("invalid_request", detail)
        return edit(old)

    return await accounts.change(store, player, unless_erased)
