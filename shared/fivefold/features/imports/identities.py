"""Who is who: the player whom each of the old site's ids, names and addresses stands for.

This outlives a rename and an erasure, so that no later import takes a newcomer for an old player,
or brings an erased one back. So it holds only keyed hashes.
"""

import hmac
import secrets
from collections.abc import Iterable, Mapping
from typing import Literal, Self

from fivefold.batches import batched
from fivefold.features.imports.history import PARTITION
from fivefold.features.players import spelling
from fivefold.store import meta
from fivefold.store.connection import Request
from fivefold.store.opening import Store

SECRET = PARTITION.key("secret")
PLAYERS = PARTITION.key("players")
LEFT_OUT = "-"
"""Stands in for the player of a row that was skipped, whose results must go to no namesake."""

Kind = Literal["id", "name", "email", "namesake", "twin"]
"""A `namesake` is a player who joined here, and whom a file of results has named.

A `twin` is the exact spelling of a skipped row's name, where another row has got that name.
"""

_PAGE = 500
_SECRET_BYTES = 32


async def fix_secret(store: Store) -> None:
    """Draws the secret unless there is one, so that a backup from before any import has it.

    Importing again after a restore then gives each player the id that the record knows them by.
    """
    drawn = secrets.token_bytes(_SECRET_BYTES)
    await meta.write_even_if_full(store.connection, "SETNX", SECRET, drawn)


class Identities:
    def __init__(self, store: Store, secret: bytes) -> None:
        self._store = store
        self._secret = secret

    @classmethod
    async def open(cls, store: Store) -> Self:
        """Writes nothing. If the store has no secret yet, `write` stores this one."""
        stored = await store.connection.one(SECRET, "GET", SECRET)
        return cls(store, stored or secrets.token_bytes(_SECRET_BYTES))

    def key(self, kind: Kind, text: str) -> bytes:
        spelled = text if kind in ("id", "twin") else spelling.fold_login(text)
        return hmac.digest(self._secret, f"{kind} {spelled}".encode(), "sha256")[:12]

    async def read(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        found: dict[bytes, str] = {}
        for some in batched(keys, _PAGE):
            players = await self._store.connection.one(PLAYERS, "HMGET", PLAYERS, *some)
            found |= {key: one.decode() for key, one in zip(some, players, strict=True) if one}
        return found

    async def write(self, players: Mapping[bytes, str]) -> bool:
        """Returns False, and writes nothing, if another import has stored the first secret."""
        ask = self._store.connection.read
        requests: list[Request] = [("SETNX", SECRET, self._secret), ("GET", SECRET)]
        if (await ask(SECRET, requests, confirmed=True))[1] != self._secret:
            return False
        for some in batched(players.items(), _PAGE):
            pairs = (word for pair in some for word in pair)
            await ask(PLAYERS, [("HSET", PLAYERS, *pairs)], confirmed=True)
        return True
