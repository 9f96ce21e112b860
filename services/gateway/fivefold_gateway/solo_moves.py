"""Keeps one address from filling the store with moves in solo games that it leaves open.

Games against others are never stopped, since their clocks would run on.
"""

import asyncio
import math
from collections import defaultdict

import msgspec

from fivefold.api.problems import Refusal
from fivefold.engine.full_store import frees_room
from fivefold.engine.job import Job, Progress
from fivefold.engine.queue import Answer
from fivefold.engine.sender import Done
from fivefold.engine.throttle import Throttle
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store
from fivefold_gateway.holdings import Holdings
from fivefold_gateway.limits import Limits
from fivefold_gateway.room import BYTES_TAKEN, RETRY_SECONDS
from fivefold_gateway.store_health import StoreHealth

STOP_AT = 0.8
SHARE = 0.05
"""These two are shares of `maxmemory`."""

_REPORT_SECONDS = 0.25
_SEATS_KEPT = 100_000
_BARRED = (
    "The store is short of room, and your address has played in too many solo games that are"
    " still open. Give some up, or try again later."
)


class _Seats(msgspec.Struct):
    seats: list[msgspec.Raw]


_DECODER = msgspec.json.Decoder(_Seats)


class SoloMoves:
    def __init__(self, store: Store, limits: Limits, store_health: StoreHealth) -> None:
        self._played = Holdings(store, "played")
        self._limits = limits
        self._store_health = store_health
        self._unreported: defaultdict[str, set[str]] = defaultdict(set)
        self._counted = asyncio.Event()
        self._barred: set[str] = set()
        self._is_solo: dict[tuple[str, str], bool | None] = {}
        """By player and game, at barred addresses. It is None until the first reply has told."""

    @property
    def are_counted(self) -> bool:
        """While it is false, a move needs no `admit` and costs nothing more."""
        return self._store_health.is_filling

    def admit(self, network: str, player: str, game: str, move: object, done: Done) -> Done:
        """Admits a move or raises `Refusal`. Returns a `done` that also counts a solo game."""
        if frees_room(move):
            return done
        seat, is_first = (player, game), False
        if network in self._barred:
            if is_first := seat not in self._is_solo:
                self._is_solo[seat] = None
            elif self._is_solo[seat]:
                raise Refusal("rate_limited", _BARRED, RETRY_SECONDS)
            elif self._is_solo[seat] is None:
                raise Refusal("rate_limited", "Wait for the reply to your move in this game.", 1)

        def answered(answer: Answer) -> None:
            if is_first:
                self._is_solo.pop(seat, None)
            if not answer.code:
                is_solo = len(_DECODER.decode(answer.body).seats) == 1
                if is_solo:
                    self._unreported[network].add(game)
                    self._counted.set()
                if is_first:
                    self._is_solo[seat] = is_solo
            done(answer)

        return answered

    def withdraw(self, player: str, game: str) -> None:
        """Undoes `admit`, for a move that could not be sent."""
        if self._is_solo.get((player, game), False) is None:
            del self._is_solo[player, game]

    def job(self) -> Job:
        async def step() -> Progress:
            if not self._barred or len(self._is_solo) > _SEATS_KEPT:
                self._is_solo.clear()
            await self._report()
            return Progress(again_in=_REPORT_SECONDS if self._barred else None)

        return Job("solo moves", step, woken=self._counted, throttle=Throttle(_REPORT_SECONDS))

    async def _report(self) -> None:
        played, self._unreported = self._unreported, defaultdict(set)
        sizes = (one.max_memory for one in self._store_health.servers if one.uses_over(STOP_AT))
        most = min(sizes, default=math.inf) * SHARE / BYTES_TAKEN
        networks = list(self._barred | played.keys())
        found = await all_of(self._played.add(one, played[one], most) for one in networks)
        self._barred = {one for one, (_, over) in zip(networks, found, strict=True) if over}
