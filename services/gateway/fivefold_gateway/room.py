"""Shares the store's memory among addresses, so that none can take what the others need.

Each new player, game, invitation, search, tournament and entry counts toward its address for a day.
Once memory is short, an address gets more only while it has taken less than is still free. So those
that took most are refused first, and what they leave is there for the rest.

Moves make open games grow. They count toward the address at which their player last began something
on this gateway, and are refused only when memory is shorter still and they have taken much of it.
"""

import math
from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping

from fivefold.api.problems import Refusal
from fivefold.store.server import NEARLY_FULL, Server
from fivefold_gateway.limits import Limits
from fivefold_gateway.vitals import Vitals

SHORT = 0.7
"""Ended games leave before this share of `maxmemory` is in use, so past it the rest is open."""
BYTES_TAKEN = 4096
"""About what a game needs by its end."""
MOVES_COUNT_FROM = 0.5
MOVES_STOP_AT = 0.8
MOVES_SHARE = 0.05
"""These three are shares of `maxmemory` too."""
BYTES_PER_MOVE = 64

_COUNTER = "room"
_MOVES_COUNTER = "room-moves"
_PLAYERS_KEPT = 100_000
_DAY_SECONDS = 24 * 3600
_RETRY_SECONDS = 60


def allowance(servers: Iterable[Server]) -> float:
    """How many things an address may have taken, with the store as full as it is."""
    free = (
        one.max_memory * NEARLY_FULL - one.used_memory for one in servers if one.uses_over(SHORT)
    )
    return max(1, min(free, default=math.inf) / BYTES_TAKEN)


class Room:
    def __init__(self, limits: Limits, vitals: Vitals) -> None:
        self._limits = limits
        self._vitals = vitals
        self._networks: OrderedDict[str, str] = OrderedDict()
        self._barred: set[str] = set()

    async def take(self, network: str, player: str = "") -> None:
        """Counts one new thing toward the address, or raises `Refusal`."""
        if self._vitals.nearly_full:
            detail = "The store is nearly full, so only running games go on."
            raise Refusal("unavailable", detail, _RETRY_SECONDS)
        if not self._limits.on:
            return
        if player:
            self._networks[player] = network
            self._networks.move_to_end(player)
            if len(self._networks) > _PLAYERS_KEPT:
                self._networks.popitem(last=False)
        [(taken, _)] = await self._limits.add(_COUNTER, _DAY_SECONDS, {network: 1})
        if taken > allowance(self._vitals.servers):
            await self._limits.add(_COUNTER, _DAY_SECONDS, {network: -1})
            raise self.refusal()

    async def charge(self, commands: Mapping[str, int]) -> None:
        """Counts players' commands toward their addresses, and works out which are barred."""
        servers, amounts = self._vitals.servers, Counter(dict.fromkeys(self._barred, 0))
        if any(one.uses_over(MOVES_COUNT_FROM) for one in servers):
            for player, count in commands.items():
                if player in self._networks:
                    amounts[self._networks[player]] += count
        totals = await self._limits.add(_MOVES_COUNTER, _DAY_SECONDS, amounts)
        sizes = (one.max_memory for one in servers if one.uses_over(MOVES_STOP_AT))
        most = min(sizes, default=math.inf) * MOVES_SHARE / BYTES_PER_MOVE
        counted = zip(amounts, totals, strict=True)
        self._barred = {network for network, (total, _) in counted if total > most}

    def bars(self, player: str) -> bool:
        return self._networks.get(player) in self._barred

    def refusal(self) -> Refusal:
        detail = "The store is short of room, and your address has had its share for today."
        return Refusal("rate_limited", detail, _RETRY_SECONDS)
