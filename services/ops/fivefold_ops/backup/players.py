"""Accounts in a backup, and back."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

from msgspec import DecodeError

from fivefold import ids
from fivefold.engine import streams
from fivefold.features.players import accounts, erasure, reindexing, removal
from fivefold.features.players import keys as player_keys
from fivefold.store import replies
from fivefold.store.opening import Store
from fivefold_ops.backup import file_format, target
from fivefold_ops.io import output


async def count(store: Store) -> int:
    return int(await store.connection.one(player_keys.ACCOUNTS, "HLEN", player_keys.ACCOUNTS))


async def read(store: Store) -> AsyncIterator[file_format.Accounts]:
    """Yields all accounts, and again those that changed meanwhile, so that no two share a name."""
    position = await streams.end(store, player_keys.ACCOUNT_LOG)
    aside = await removal.read_set_aside(store)
    async for page in accounts.walk_stored(store):
        yield file_format.Accounts(page)
    # An idle guest's account may yet be put back, or have been moved during the walk.
    if aside := aside | await removal.read_set_aside(store):
        guests = {player.encode(): one.account for player, one in aside.items()}
        back = await accounts.read_stored(store, aside)
        yield file_format.Accounts(guests | {player.encode(): back[player] for player in back})
    while changes := await streams.read(store, player_keys.ACCOUNT_LOG, position, 1000):
        position = streams.number_of(changes[-1][0])
        players = [accounts.decode_change(fields[1]).player.encode() for _, fields in changes]
        found = await store.connection.one(
            player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *players
        )
        changed = {player: raw for player, raw in zip(players, found, strict=True) if raw}
        yield file_format.Accounts(changed)


async def restore(store: Store, chunks: Iterable[file_format.Chunk], playing: set[str]) -> int:
    # Bots that are signed in here already keep their tokens.
    bots = {player async for page in accounts.walk_stored(store) for player in page}
    bots = {player for player in bots if ids.is_bot(player.decode())}
    for chunk in chunks:
        if isinstance(chunk, file_format.Accounts):
            people = {
                player: raw
                for player, raw in chunk.accounts.items()
                if player not in bots and _is_readable(player, raw)
            }
            await target.put_fields(store, {player_keys.ACCOUNTS: people})
    async for page in accounts.walk_stored(store):
        found = list(map(accounts.decode, page.values()))
        await reindexing.restore(store, found)
        for account in found:
            # Erased or banned after its games were saved; the clean-up ends them.
            if account.hidden and account.id in playing:
                await store.connection.one(
                    player_keys.LEAVING, "ZADD", player_keys.LEAVING, 0, account.id
                )
            # It may have been erased after the source keys were saved, too.
            if account.erased:
                await erasure.delete_held(store.connection, account.id)
    return await count(store)


def _is_readable(player: bytes, account: bytes) -> bool:
    """One damaged account must not make a whole backup useless."""
    with suppress(DecodeError, ValueError):
        if accounts.decode(account).id.encode() == player:
            return True
    output.warning(f"The account {replies.text(player)} is damaged, and was left out.")
    return False
