"""What each address holds, kept in the store so that all gateways share it.

A thing counts once, and for a day at most. A game stops counting when it has ended.
"""

from collections.abc import Collection

from fivefold.features.games import sleep
from fivefold.runtime.tasks import all_of
from fivefold.store import keys
from fivefold.store.connection import Script
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold_gateway.limits import hashed

DAY_MS = 24 * 3600 * 1000

_CHANGE = Script(__file__, "holdings")
_SWEEP_EVERY = 32
_SAMPLE = 2 * _SWEEP_EVERY
"""A sweep looks at more than has been added since the last, so ended games cannot pile up."""


class Holdings:
    def __init__(self, store: Store, name: str, starting_ms: int = 0) -> None:
        """For `starting_ms` after it is added, a game that is not open may still be starting."""
        self._store = store
        self._name = name
        self._starting_ms = starting_ms

    async def add(
        self, network: str, things: Collection[str], most: float, life_ms: int = DAY_MS
    ) -> tuple[bool, bool]:
        """Says whether any of the things is new, and whether the address now has over `most`."""
        added, total = await self._change(network, things, life_ms)
        is_due = total % _SWEEP_EVERY < added
        while (is_due or total > most) and (ended := await self._some_ended(network)):
            is_due, (_, total) = False, await self._change(network, ended, 0)
        return added > 0, total > most

    async def remove(self, network: str, thing: str) -> None:
        await self._change(network, [thing], 0)

    async def _change(self, network: str, things: Collection[str], life_ms: int) -> list[int]:
        args: list[str | int] = [self._store.clock.now(), life_ms, *things]
        try:
            return list(await self._store.connection.run(_CHANGE, [self._key(network)], args))
        except StoreDown as error:
            raise error.harmless() from None

    async def _some_ended(self, network: str) -> list[str]:
        store, key = self._store, self._key(network)
        if not (sample := await store.connection.one(key, "ZRANDMEMBER", key, _SAMPLE)):
            return []
        lapses = await store.connection.one(key, "ZMSCORE", key, *sample)
        started = store.clock.now() + DAY_MS - self._starting_ms
        games = [
            thing
            for thing, at in zip(map(bytes.decode, sample), lapses, strict=True)
            if store.holds(thing) and float(at or 0) <= started
        ]
        are_open = await all_of(sleep.is_open(store, game) for game in games)
        return [game for game, is_open in zip(games, are_open, strict=True) if not is_open]

    def _key(self, network: str) -> str:
        return keys.rate(self._name, hashed(network))
