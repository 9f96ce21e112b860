"""Reads accounts for many requests at once. Each read begins after all who share it have asked."""

import asyncio

from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.store.opening import Store


class Lookups:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[tuple[str, asyncio.Future[Account | None]]] = []
        self._reads: set[asyncio.Task[None]] = set()

    def account(self, player: str) -> asyncio.Future[Account | None]:
        found: asyncio.Future[Account | None] = asyncio.get_running_loop().create_future()
        if not self._waiting:
            self._reads.add(read := asyncio.create_task(self._read()))
            read.add_done_callback(self._reads.discard)
        self._waiting.append((player, found))
        return found

    async def _read(self) -> None:
        waiting, self._waiting = self._waiting, []
        try:
            stored = await accounts.read_stored(self._store, (player for player, _ in waiting))
        except Exception as error:
            for _, found in waiting:
                if not found.done():
                    found.set_exception(error)
            return
        for player, found in waiting:
            # One by one, so that a damaged account fails only its own requests.
            try:
                if not found.done():
                    found.set_result(accounts.decode(stored[player]) if player in stored else None)
            except Exception as error:
                found.set_exception(error)
