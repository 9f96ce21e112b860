"""Removes a guest's account in two steps, so that it can be put back in between."""

import msgspec
from msgspec import Struct

from fivefold.features.players import accounts
from fivefold.features.players.keys import ACCOUNTS, ACCOUNTS_CHANNEL, BAN_ENDS, SET_ASIDE
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import text

_MOVE = Script(__file__, "removal")


class SetAside(Struct, array_like=True, frozen=True):
    at: int
    account: bytes


_decode = msgspec.msgpack.Decoder(SetAside).decode


async def set_aside(store: Store, player: str, stored: bytes) -> bool:
    """From then on nobody finds the account. Returns False if it is no longer as `stored`."""
    args = (player, stored, accounts.encode(SetAside(store.clock.now(), stored)), b"")
    names = [ACCOUNTS, SET_ASIDE, BAN_ENDS]
    return bool(await store.connection.run(_MOVE, names, (*args, ACCOUNTS_CHANNEL)))


async def read_set_aside(store: Store) -> dict[str, SetAside]:
    found = await store.connection.read_hash(SET_ASIDE)
    return {text(player): _decode(one) for player, one in found.items()}


async def put_back(store: Store, player: str, one: SetAside) -> None:
    ban_end = accounts.decode(one.account).banned_until or b""
    args = (player, accounts.encode(one), one.account, ban_end, ACCOUNTS_CHANNEL)
    await store.connection.run(_MOVE, [SET_ASIDE, ACCOUNTS, BAN_ENDS], args)


async def delete(store: Store, players: set[str]) -> None:
    """Deletes accounts that have been set aside."""
    if players:
        await store.connection.one(SET_ASIDE, "HDEL", SET_ASIDE, *players)
