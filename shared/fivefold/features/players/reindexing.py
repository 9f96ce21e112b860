"""Makes the keys that follow from the accounts again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec

from fivefold.features.players import claims
from fivefold.features.players import index as player_index
from fivefold.features.players import keys as player_keys
from fivefold.features.players.account import Account, AccountChange
from fivefold.features.players.accounts import decode, encode
from fivefold.store.connection import Request
from fivefold.store.opening import Store


async def restore(store: Store, restored: Iterable[Account]) -> None:
    """Lets restored accounts be found, and keeps hidden players off the boards."""
    restored = list(restored)
    await refresh(store, [one.id for one in restored if one.external or not one.guest])
    requests: list[Request] = []
    for account in restored:
        if account.reminders:
            requests.append(("ZADD", player_keys.REMINDERS, 0, account.id))
        if account.banned and account.banned_until:
            requests.append(("ZADD", player_keys.BAN_ENDS, account.banned_until, account.id))
        if account.hidden:
            hiding = encode(AccountChange(account.id, True))
            requests.append(("XADD", player_keys.ACCOUNT_LOG, "0-*", "e", hiding))
    await store.connection.read(player_keys.ACCOUNTS, requests)


async def refresh(store: Store, players: Sequence[str]) -> None:
    """Makes these players' entries in the index match their accounts, even while those change."""
    while players:
        stored = await store.connection.one(
            player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *players
        )
        rows = []
        for player, raw in zip(players, stored, strict=True):
            # A damaged account is for the audit to report, and holds up no other.
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                rows.append((player, raw or b"", claims.entries_of(decode(raw) if raw else None)))
        players = await player_index.put(store, rows)
