"""Asks the ranking service to write a new best card at once, if somebody watches its board.

Waking that service for every result costs a busy site a tenth of its commands. So all other
entries wait for its feed.
"""

import asyncio
from contextlib import suppress

from fivefold.features.boards.best_cards import Wanted, cards_in
from fivefold.features.changes import HURRY_CHANNEL
from fivefold.features.games import history, keys
from fivefold.store import keys as store_keys
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_gateway.live.board import Watched

_CARDS_KEPT = 20_000


class Hurrying:
    def __init__(self, store: Store, watched: Watched) -> None:
        self._store = store
        self._watched = watched
        self._logs: set[str] = set()
        self._is_wanted = asyncio.Event()
        self._best: dict[Wanted, int] = {}
        """The best scores signalled so far. After a void one is too high, which costs a pause."""

    def take_result(self, signal: bytes) -> None:
        if not self._watched.count:
            return
        if len(self._best) > _CARDS_KEPT:
            self._best.clear()
        entry = history.decode_log_entry(signal)
        for wanted, row in cards_in(entry, self._store.time_zone):
            _, rules, period = wanted
            is_best = row.score > self._best.get(wanted, -1)
            if is_best and self._watched.showing(f"{rules}/{period}"):
                self._best[wanted] = row.score
                self._logs.add(keys.partition_of(entry.game).log)
                self._is_wanted.set()

    async def run(self) -> None:
        while await self._is_wanted.wait():
            self._is_wanted.clear()
            logs, self._logs = " ".join(self._logs), set()
            with suppress(StoreError):
                await self._store.connection.one(store_keys.META, "PUBLISH", HURRY_CHANNEL, logs)
