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
"""For players' names, which no event tells of."""
_START_SECONDS = 3
_LOOKED_UP = 20


@dataclass
class _Shown:
    state: Tournament
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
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
        self._shown: OrderedDict[str, _Shown] = OrderedDict()

    async def read(self, tournament: str) -> bytes:
        """As JSON, with all that had happened when it was asked for."""
        asked_at, shown = time.monotonic(), self._kept(tournament)
        async with shown.turn:
            if shown.checked_at < asked_at:
                await self._refresh(shown)
            return shown.encoded

    async def read_briefly(self, tournament: str, player: str) -> bytes:
        """The answer to a join or a leave, which does not grow with an open tournament."""
        if (state := await self.state(tournament)).status != "open":
            return await self.read(tournament)
        return msgspec.json.encode(await tournaments.brief_view(self._store, state, player))

    async def state(self, tournament: str) -> Tournament:
        """It is shared, and changes whenever the caller waits."""
        shown = self._kept(tournament)
        async with shown.turn:
            await self._update(shown)
            return shown.state

    async def drop_barred(self, sender: Sender, tournament: str) -> bool:
        """Takes out those who have been banned or erased, and says whether there were any."""
        state, shown = await self.state(tournament), self._kept(tournament)
        as_of = (len(state.history), await streams.end(self._store, ACCOUNT_LOG))
        if as_of != shown.screened_as_of and await use_cases.drop_barred(
            self._store, sender, state
        ):
            return True
        shown.screened_as_of = as_of
        return False

    def _kept(self, tournament: str) -> _Shown:
        shown = self._shown.setdefault(tournament, _Shown(Tournament(tournament)))
        self._shown.move_to_end(tournament)
        if len(self._shown) > _KEPT:
            self._shown.popitem(last=False)
        return shown

    async def _update(self, shown: _Shown) -> None:
        if not await self._catch_up(shown.state):
            shown.state = await history.read(self._store, shown.state.id)
        if not shown.state.history:
            raise no_such("tournament")

    async def _refresh(self, shown: _Shown) -> None:
        store, began = self._store, time.monotonic()
        await self._update(shown)
        as_of = (len(shown.state.history), await record.end(store))
        if as_of != shown.as_of or began - shown.made_at > _FRESH_SECONDS:
            await self._until_started(shown.state)
            shown.encoded = msgspec.json.encode(await tournaments.view(store, shown.state))
            shown.as_of, shown.made_at = as_of, began
        shown.checked_at = began

    async def _catch_up(self, state: Tournament) -> bool:
        """False if there is nothing to go on from, also if a failover has taken that."""
        after = len(state.history) - 1
        events = await history.read_events(self._store, state.id, after) if state.history else []
        if not events or events[0] != state.history[-1]:
            return False
        for event in events[1:]:
            evolve(state, event)
        return True

    async def _until_started(self, state: Tournament) -> None:
        """A round's games begin a moment after it, and whoever is shown one will ask for it."""
        give_up, absent = time.monotonic() + _START_SECONDS, list(history.fixtures_of(state))
        while absent and time.monotonic() < give_up:
            idle = await use_cases.not_in_play(self._store, absent)
            some = idle[:_LOOKED_UP]
            found = await games.read_entries(self._store, some, count=1) if some else {}
            absent = [game for game in idle if not found.get(game)]
            await asyncio.sleep(0.05 if [] in found.values() else 0)
