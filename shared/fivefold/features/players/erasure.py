"""Deletes what other features hold of an erased player."""

from fivefold import features
from fivefold.features.players import accounts
from fivefold.features.players.account import AccountChange
from fivefold.features.players.keys import ACCOUNT_LOG
from fivefold.store.connection import Connection
from fivefold.store.meta import write_even_if_full


async def delete_held(connection: Connection, player: str) -> int:
    """Says how many things it has deleted. It is safe to repeat."""
    return sum([await one.erase(connection, player) for one in features.declared() if one.erase])


async def finish(connection: Connection, player: str) -> None:
    """The append-only file may have been scrubbed already, so a deletion asks for that again."""
    if await delete_held(connection, player):
        change = accounts.encode(AccountChange(player, True))
        await write_even_if_full(connection, "XADD", ACCOUNT_LOG, "0-*", "e", change)
