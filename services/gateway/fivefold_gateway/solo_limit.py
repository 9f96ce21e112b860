"""The limit on each player's open solo games."""

import asyncio
from collections.abc import Callable

from fivefold.api.problems import Refusal
from fivefold.features.games import solos
from fivefold.store.opening import Store

MAX_OPEN = 1000


class SoloLimit:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._starting: dict[str, set[asyncio.Future[None]]] = {}
        """Each player's starts that are under way, which the store may not have counted yet."""

    async def reserve(self, player: str) -> Callable[[], None]:
        """Reserves one solo start, or raises `Refusal`. Returns a function that releases it."""
        while True:
            starting = set(self._starting.get(player, ()))
            stored = await solos.count(self._store, player)
            starting.update(self._starting.get(player, ()))
            if stored >= MAX_OPEN:
                detail = f"You have {MAX_OPEN:,} open solo games. Finish or give up one first."
                raise Refusal("rate_limited", detail, 60)
            if stored + len(starting) < MAX_OPEN:
                break
            await asyncio.wait(starting)

        answered = asyncio.get_running_loop().create_future()
        self._starting.setdefault(player, set()).add(answered)

        def release() -> None:
            answered.set_result(None)
            self._starting[player].remove(answered)
            if not self._starting[player]:
                del self._starting[player]

        return release
