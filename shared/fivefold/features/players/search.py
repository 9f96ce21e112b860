"""Finds players from a part of their name."""

import re

from fivefold.features.players import accounts, index, spelling
from fivefold.features.players import keys as player_keys
from fivefold.features.players.account import Account
from fivefold.store.opening import Store

# No UTF-8 has this byte. It ends a range, and it begins a cursor that is among the words.
_PAST = b"\xff"
_MOST_READS = 4
# As boards show a guest, in either language of the web client.
_GUEST = re.compile(r"(?:guest|гост) ?([0-9a-v]{5})")


async def search(
    store: Store, typed: str, after: bytes, limit: int, *, with_hidden: bool = False
) -> tuple[list[Account], bytes | None]:
    """A page of players, and the `after` of the next if there may be one.

    Names that start as typed come first, and those with such a word follow. The work for one page
    is bounded, so it can be short and still have a next.
    """
    start, word = spelling.fold(typed), spelling.search_prefix(typed)
    rows: list[tuple[bytes, Account]] = []
    unread: bytes | None = None
    if not after.startswith(_PAST):
        members = await _members(store, f"{index.NAME}:{start}", after, limit + 1)
        rows, after = await _with_accounts(store, members), _PAST
        unread = members[-1] if len(members) > limit else None
    if word and not unread:
        for _ in range(_MOST_READS):
            count = 2 * limit + 10
            prefix = f"{index.WORD}:{word}"
            members = await _members(store, prefix, after[1:], count)
            for member, account in await _with_accounts(store, members):
                if member == _place_among_words(account, start, word):
                    rows.append((_PAST + member, account))
            unread = _PAST + members[-1] if len(members) == count else None
            if not unread or len(rows) > limit:
                break
            after = unread
    found = [account for _, account in rows[:limit] if with_hidden or not account.hidden]
    return found, rows[limit - 1][0] if len(rows) > limit else unread


async def guests_named(store: Store, typed: str) -> list[Account]:
    """Guests are too many to index, so this scans every account. It is for operators only."""
    if not (match := _GUEST.fullmatch(spelling.fold(typed))):
        return []
    found: dict[str, Account] = {}
    options = ("MATCH", f"{match[1]}*", "COUNT", 2000)
    async for pairs in store.connection.pages(
        player_keys.ACCOUNTS, ("HSCAN", player_keys.ACCOUNTS), options
    ):
        found |= {account.id: account for account in map(accounts.decode, pairs[1::2])}
    return [account for account in found.values() if account.guest]


def _place_among_words(account: Account, start: str, word: str) -> bytes | None:
    """A name may fit in several ways. Only the first lists it, so no page repeats another."""
    if account.erased or spelling.fold(account.name).startswith(start):
        return None
    fitting = (key for key in spelling.search_keys(account.name) if key.startswith(word))
    return next((f"{index.WORD}:{key}\0{account.id}".encode() for key in fitting), None)


async def _members(store: Store, prefix: str, after: bytes, count: int) -> list[bytes]:
    key, start = player_keys.PLAYER_INDEX, prefix.encode()
    low = b"(" + after if after >= start else b"[" + start
    members: list[bytes] = await store.connection.one(
        key, "ZRANGE", key, low, b"[" + start + _PAST, "BYLEX", "LIMIT", 0, count
    )
    return members


async def _with_accounts(store: Store, members: list[bytes]) -> list[tuple[bytes, Account]]:
    players = list(map(index.player_of, members))
    found = await accounts.get_many(store, players)
    pairs = zip(members, players, strict=True)
    return [(member, found[player]) for member, player in pairs if player in found]
