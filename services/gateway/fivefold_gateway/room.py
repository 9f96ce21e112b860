"""Shares the store's memory among addresses, so that none can take what the others need.

Each new player, game, invitation, search, tournament and entry counts toward its address for a day.
Once memory is short, an address gets more only while it has taken less than is still free. So those
that took most are refused first, and what they leave is there for the rest.
"""

import math
from collections.abc import Iterable

from fivefold.api.problems import Refusal
from fivefold.store.server import NEARLY_FULL, Server
from fivefold_gateway.limits import Limits
from fivefold_gateway.vitals import Vitals

SHORT = 0.7
"""Ended games leave before this share of `maxmemory` is in use, so past it the rest is open."""
BYTES_TAKEN = 4096
"""About what a game needs by its end."""

_COUNTER = "room"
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

    async def take(self, network: str) -> None:
        """Counts one new thing toward the address, or raises `Refusal`."""
        if self._vitals.nearly_full:
            detail = "The store is nearly full, so only running games go on."
            raise Refusal("unavailable", detail, _RETRY_SECONDS)
        if not self._limits.on:
            return
        taken, _ = await self._limits.add(_COUNTER, _DAY_SECONDS, network, 1)
        if taken > allowance(self._vitals.servers):
            await self._limits.add(_COUNTER, _DAY_SECONDS, network, -1)
            detail = (
                "The store is short of room, and your address has had its share for today."
                " Running games go on."
            )
            raise Refusal("rate_limited", detail, _RETRY_SECONDS)
