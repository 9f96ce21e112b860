"""Steps for the index of players."""

from collections.abc import AsyncIterator

from fivefold.features.players import index, reindexing
from fivefold.features.players import keys as player_keys
from fivefold.store.opening import Store
from fivefold.store.replies import text

_OLD_INDEX = ("fivefold:{a}:logins", "fivefold:{a}:names")
# One script takes a page, and the store serves nobody else meanwhile.
_PAGE = 200


async def drop_logins(store: Store) -> AsyncIterator[int]:
    """Formats 1 and 2 listed names and addresses in two more keys."""
    yield await store.connection.one(_OLD_INDEX[0], "UNLINK", *_OLD_INDEX, confirmed=True)


async def reindex(store: Store) -> AsyncIterator[int]:
    """Makes the index match the accounts. Format 1 had none, or one that it did not keep up."""
    connection = store.connection
    async for pairs in connection.pages(
        player_keys.ACCOUNTS, ("HSCAN", player_keys.ACCOUNTS), ("COUNT", _PAGE)
    ):
        await reindexing.refresh(store, _players(pairs))
        yield len(pairs) // 2

    listed = player_keys.INDEXED_PLAYERS
    async for pairs in connection.pages(listed, ("HSCAN", listed), ("COUNT", _PAGE)):
        players = _players(pairs)
        exist = await connection.read(
            listed, [("HEXISTS", player_keys.ACCOUNTS, one) for one in players]
        )
        gone = [player for player, exists in zip(players, exist, strict=True) if not exists]
        await reindexing.refresh(store, gone)

    members = player_keys.PLAYER_INDEX
    async for pairs in connection.pages(members, ("ZSCAN", members), ("COUNT", 5 * _PAGE)):
        await index.drop_unlisted(store, pairs[::2])


def _players(pairs: list[bytes]) -> list[str]:
    return [text(player) for player in pairs[::2]]
