"""Finds a log's entries about one player without walking the log.

A subscription notes their numbers. A reader walks only what follows its checkpoint, so the answer
is whole at any moment, also in a store that has no index yet. The keys can be deleted together.
"""

from collections.abc import AsyncIterator, Callable, Iterable
from typing import Generic

from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import E, Log, decode_batch
from fivefold.runtime.tasks import all_of
from fivefold.store import keys
from fivefold.store.connection import Request
from fivefold.store.opening import Store

_ENTRIES_PER_READ = 20


class PlayerIndex(Generic[E]):
    name = "player index"

    def __init__(
        self,
        store: Store,
        log: Log,
        decode: Callable[[bytes], E],
        players_in: Callable[[E], Iterable[str]],
    ) -> None:
        self.log = log
        self._store = store
        self._decode = decode
        self._players_in = players_in
        self._checkpoint = keys.beside(log.stream, f"{log.name}-indexed")

    async def locate(self) -> int:
        return int(await self._store.connection.one(self._checkpoint, "GET", self._checkpoint) or 0)

    async def handle(self, checkpoint: int, entries: list[Entry]) -> None:
        """Indexes the entries. That is safe to repeat, so it needs no fence."""
        batch, connection = (
            decode_batch(self.log, checkpoint, entries, self._decode),
            self._store.connection,
        )
        additions: list[Request] = [
            ("SADD", self._key(player), number)
            for number, entry in zip(batch.numbers, batch.entries, strict=True)
            for player in self._players_in(entry)
        ]
        await connection.read(self._checkpoint, additions)
        await connection.one(self._checkpoint, "SET", self._checkpoint, batch.checkpoint)
        if batch.unknown:
            raise batch.unknown

    async def walk(self, player: str) -> AsyncIterator[tuple[int, E]]:
        """The player's entries with their numbers, oldest first."""
        async for page in self._pages(player):
            # A player's id is stored as it is spelled, so most entries need no decoding.
            for stored in (one for one in page if player.encode() in one[1][1]):
                batch = decode_batch(self.log, 0, [stored], self._decode)
                for number, entry in zip(batch.numbers, batch.entries, strict=True):
                    if player in self._players_in(entry):
                        yield number, entry

    async def _pages(self, player: str) -> AsyncIterator[list[Entry]]:
        store, stream, key = self._store, self.log.stream, self._key(player)
        checkpoint = await self.locate()
        noted = map(int, await store.connection.one(key, "SMEMBERS", key))
        numbers = sorted(number for number in noted if number <= checkpoint)
        for some in batched(numbers, _ENTRIES_PER_READ):
            for page in await all_of(streams.read(store, stream, n - 1, 1, n) for n in some):
                yield page
        async for page in streams.walk(store, stream, checkpoint, await streams.end(store, stream)):
            yield page

    def _key(self, player: str) -> str:
        return keys.beside(self.log.stream, f"{self.log.name}-of:{player}")
