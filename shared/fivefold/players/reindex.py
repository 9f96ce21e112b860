"""Makes the index of players match the accounts."""

from fivefold.players import accounts, index
from fivefold.players import keys as player_keys
from fivefold.store.opening import Store

# One script takes a page, and the store serves nobody else meanwhile.
_PAGE = 200


async def reindex(store: Store) -> None:
    """It may be repeated or interrupted, and people may register and leave while it runs."""
    link = store.link
    async for pairs in link.pages(
        player_keys.ACCOUNTS, ("HSCAN", player_keys.ACCOUNTS), ("COUNT", _PAGE)
    ):
        await accounts.refresh_index(store, _players(pairs))

    listed = player_keys.INDEXED_PLAYERS
    async for pairs in link.pages(listed, ("HSCAN", listed), ("COUNT", _PAGE)):
        players = _players(pairs)
        exist = await link.read(listed, [("HEXISTS", player_keys.ACCOUNTS, one) for one in players])
        gone = [player for player, exists in zip(players, exist, strict=True) if not exists]
        await accounts.refresh_index(store, gone)

    members = player_keys.PLAYER_INDEX
    async for pairs in link.pages(members, ("ZSCAN", members), ("COUNT", 5 * _PAGE)):
        await index.drop_unlisted(store, pairs[::2])


def _players(pairs: list[bytes]) -> list[str]:
    return [player.decode(errors="replace") for player in pairs[::2]]
