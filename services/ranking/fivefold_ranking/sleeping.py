"""Chooses the open games that go to sleep: those that have been idle, and more if room is short."""

import random

from fivefold.engine import archiver
from fivefold.engine.job import SWEEP_SECONDS, Job, Progress
from fivefold.engine.throttle import Throttle
from fivefold.features.games import keys, sleep
from fivefold.store.opening import Store
from fivefold.store.replies import text
from fivefold_ranking.memory import Memory

NAME = "sleep"

_AFTER_MS_IF_SHORT = 30_000
_AFTER_MS_IF_CROWDED = 1000
"""While memory is short, for the games that have moved least lately and do not fit the share."""
_AWAKE_SHARE = 0.05
_BYTES_PER_GAME = 2048

_LOOK_SECONDS = 0.5
_BETWEEN_STEPS_SECONDS = 0.01
_GAMES_PER_PAGE = 1000
_PAUSE_MS_PER_PAGE, _PAUSE_MS_PER_PAGE_IF_SHORT = 2000, 100
"""Listing a partition's games takes work, so the more it has, the less often that is done."""


def sleeping(store: Store, after_seconds: int) -> list[Job]:
    """Makes a job for each partition. They need an archive, so they have the archiver's lease."""
    memory = Memory(store)
    return [
        Job(
            NAME,
            _Sleeper(store, partition, after_seconds * 1000, memory).step,
            part=partition.name,
            follows=[partition.log],
            slot=slot,
            lease=archiver.NAME,
            throttle=Throttle(_LOOK_SECONDS, phase=random.random()),
        )
        for slot, partition in enumerate(keys.PARTITIONS[: store.partitions])
    ]


class _Sleeper:
    def __init__(
        self, store: Store, partition: keys.GamePartition, after_ms: int, memory: Memory
    ) -> None:
        self._store = store
        self._partition = partition
        self._after_ms = after_ms
        self._memory = memory
        self._idle_since: dict[str, int] = {}
        """For each game in Redis, the earliest that it can be. It is read only once that is due."""
        self._listed_at = 0
        self._unread: list[str] = []
        self._due: list[str] = []
        self._until = 0

    async def step(self) -> Progress:
        limit = await self._memory.limit_if_short()
        if not self._unread and not self._due:
            await self._list(limit)
        if self._unread:
            await self._read(limit)
        asleep = await self._put_to_sleep() if self._due else 0
        if self._unread or self._due:
            # Each step makes the worker read its games again, so it gets a moment for that.
            pause = _BETWEEN_STEPS_SECONDS if asleep else None
            return Progress(asleep, more=True, again_in=pause)
        is_soon = limit or self._after_ms < 1000 * SWEEP_SECONDS
        return Progress(asleep, again_in=_LOOK_SECONDS if is_soon else None)

    async def _list(self, limit: int | None) -> None:
        """Lists the games in Redis, and notes those that may be due."""
        key, now = self._partition.seeds, self._store.clock.now()
        pause = _PAUSE_MS_PER_PAGE_IF_SHORT if limit else _PAUSE_MS_PER_PAGE
        if 0 <= now - self._listed_at < len(self._idle_since) // _GAMES_PER_PAGE * pause:
            return
        # A game that is new to the list has had a command since the last one.
        listed, known, new_since = dict[str, int](), self._idle_since, min(self._listed_at, now)
        async for pairs in self._store.connection.pages(
            key, ("HSCAN", key), ("COUNT", _GAMES_PER_PAGE)
        ):
            listed |= {game: known.get(game, new_since) for game in map(text, pairs[::2])}
        self._idle_since, self._listed_at = listed, now
        until = self._latest_due(limit)
        self._unread = [game for game, since in listed.items() if since <= until]

    async def _read(self, limit: int | None) -> None:
        some = self._unread[-sleep.GAMES_PER_STEP :]
        found = await sleep.read_idle_since(self._store, self._partition, some)
        del self._unread[-len(some) :]
        self._idle_since |= dict.fromkeys(some, self._store.clock.now()) | found
        self._until = self._latest_due(limit)
        self._due += [game for game, since in found.items() if since <= self._until]

    async def _put_to_sleep(self) -> int:
        some = self._due[: sleep.GAMES_PER_STEP]
        asleep = await sleep.step(self._store, self._partition, some, self._until)
        del self._due[: len(some)]
        for game in asleep:
            del self._idle_since[game]
        return len(asleep)

    def _latest_due(self, limit: int | None) -> int:
        """A game is due if it has been idle since this time."""
        now = self._store.clock.now()
        if not limit:
            return now - self._after_ms
        until = now - min(self._after_ms, _AFTER_MS_IF_SHORT)
        fit = int(limit * _AWAKE_SHARE / _BYTES_PER_GAME / self._store.partitions)
        if len(self._idle_since) <= fit:
            return until
        # One whose time is still unknown must not make the others look recent.
        newest_first = sorted((since or now for since in self._idle_since.values()), reverse=True)
        return max(until, min(newest_first[fit], now - _AFTER_MS_IF_CROWDED))
