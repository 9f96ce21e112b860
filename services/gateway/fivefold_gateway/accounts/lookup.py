"""Finds the account that a request names."""

from fivefold.api.problems import no_such
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.store.opening import Store


async def account_named(store: Store, typed: str) -> Account:
    if account := await accounts.get(store, typed.strip().lower()):
        return account
    raise no_such("player")
