"""Tournaments, folded from their events. All who ask for one at the same time share a view."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field

import msgspec

from fivefold.api.problems import no_such
from fivefold.engine import streams
from fivefold.engine.sender import Sender
from fivefold.features.games import history as games
from fivefold.features.moderation import record, tournaments
from fivefold.features.players.keys import ACCOUNT_LOG
from fivefold.features.tournaments import history, use_cases
from fivefold.features.tournaments.state import Tournament, evolve
from fivefold.store.opening import Store

_KEPT = 64
_FRESH_SECONDS = 2
"""A view is rebuilt this often, because no event says that a player's name has changed."""
_START_SECONDS = 3
_LOOKED_UP = 20


@dataclass
class _Cached:
    state: Tournament
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    checked_at: float = 0.0
    made_at: float = 0.0
    as_of: tuple[int, int] = (0, 0)
    """Its version, and the length of the operators' record."""
    encoded: bytes = b""
    screened_as_of: tuple[int, int] = (0, 0)
    """Its version, and the length of the accounts' log, when it last had no barred player."""


class TournamentViews:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: OrderedDict[str, _Cached] = OrderedDict()

    async def read(self, tournament: str) -> bytes:
        """Returns a tournament as JSON, with everything that happened before the call."""
        asked_at, cached = time.monotonic(), self._cached(tournament)
        async with cached.lock:
            if cached.checked_at < asked_at:
                await self._refresh(cached)
            return cached.encoded

    async def read_briefly(self, tournament: str, player: str) -> bytes:
        """Returns the reply to a join or a leave, whose size does not grow with the entrants."""
        if (state := await self.state(tournament)).status != "open":
            return await self.read(tournament)
        return msgspec.json.encode(await tournaments.brief_view(self._store, state, player))

    async def state(self, tournament: str) -> Tournament:
        """Returns the cached state, which other tasks may change whenever the caller awaits."""
        cached = self._cached(tournament)
        async with cached.lock:
            await self._update(cached)
            return cached.state

    async def drop_barred(self, sender: Sender, tournament: str) -> bool:
        """Takes out those who have been banned or erased, and says whether there were any."""
        state, cached = await self.state(tournament), self._cached(tournament)
        as_of = (len(state.history), await streams.end(self._store, ACCOUNT_LOG))
        if as_of != cached.screened_as_of and await use_cases.drop_barred(
            self._store, sender, state
        ):
            return True
        cached.screened_as_of = as_of
        return False

    def _cached(self, tournament: str) -> _Cached:
        cached = self._cache.setdefault(tournament, _Cached(Tournament(tournament)))
        self._cache.move_to_end(tournament)
        if len(self._cache) > _KEPT:
            self._cache.popitem(last=False)
        return cached

    async def _update(self, cached: _Cached) -> None:
        if not await self._catch_up(cached.state):
            cached.state = await history.read(self._store, cached.state.id)
        if not cached.state.history:
            raise no_such("tournament")

    async def _refresh(self, cached: _Cached) -> None:
        store, began = self._store, time.monotonic()
        await self._update(cached)
        as_of = (len(cached.state.history), await record.end(store))
        if as_of != cached.as_of or began - cached.made_at > _FRESH_SECONDS:
            await self._until_started(cached.state)
            cached.encoded = msgspec.json.encode(await tournaments.view(store, cached.state))
            cached.as_of, cached.made_at = as_of, began
        cached.checked_at = began

    async def _catch_up(self, state: Tournament) -> bool:
        """Applies new events. Returns False if the state is empty, or a failover lost its end."""
        after = len(state.history) - 1
        events = await history.read_events(self._store, state.id, after) if state.history else []
        if not events or events[0] != state.history[-1]:
            return False
        for event in events[1:]:
            evolve(state, event)
        return True

    async def _until_started(self, state: Tournament) -> None:
        """Waits for the round's games to begin, since a client that sees one will ask for it."""
        give_up, absent = time.monotonic() + _START_SECONDS, list(history.fixtures_of(state))
        while absent and time.monotonic() < give_up:
            idle = await use_cases.not_in_play(self._store, absent)
            some = idle[:_LOOKED_UP]
            found = await games.read_entries(self._store, some, count=1) if some else {}
            absent = [game for game in idle if not found.get(game)]
            await asyncio.sleep(0.05 if [] in found.values() else 0)
