"""Rate limits, counted in the store so that all gateways share them."""

import asyncio
import hashlib
import ipaddress
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.engine.job import Job, Progress
from fivefold.engine.throttle import Throttle
from fivefold.store import keys
from fivefold.store.connection import Script
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold_gateway.settings import DEFAULT_RATES, GatewaySettings

_COUNT = Script(__file__, "count")
_REPORT_SECONDS = 0.25


@dataclass(slots=True)
class _Window:
    ends: float
    total: int = 0
    unreported: int = 0


class Limits:
    def __init__(self, store: Store, settings: GatewaySettings) -> None:
        self._store = store
        self.on = settings.rate_limits
        self._rates = {**DEFAULT_RATES, **settings.rates}
        self._windows: dict[str, _Window] = {}
        self._counted = asyncio.Event()

    async def take(self, limit: str, who: str) -> None:
        if not self.on:
            return
        [(total, left_ms)] = await self.add(limit, self._rates[limit].seconds, {who: 1})
        if total > self._rates[limit].most:
            raise self._refusal(limit, left_ms / 1000)

    async def add(
        self, counter: str, seconds: int, amounts: Mapping[str, int]
    ) -> list[tuple[int, int]]:
        """Adds to expiring counters. Returns each one's total, and the milliseconds it has left."""
        names = [keys.rate(counter, hashed(who)) for who in amounts]
        args = [seconds * 1000, *amounts.values()]
        try:
            return list(await self._store.connection.run(_COUNT, names, args)) if names else []
        except StoreDown as error:
            raise error.harmless() from None

    def take_command(self, player: str) -> None:
        """Counts a command locally. A round trip to the store for each would double their cost."""
        if not self.on or ids.is_bot(player):
            return
        rate, now = self._rates["commands"], time.monotonic()
        window = self._windows.get(player)
        if window is None or window.ends <= now:
            window = self._windows[player] = _Window(now + rate.seconds)
        if window.total + window.unreported >= rate.most:
            raise self._refusal("commands", window.ends - now)
        window.unreported += 1
        self._counted.set()

    def job(self) -> Job:
        async def step() -> Progress:
            now = time.monotonic()
            self._windows = {who: one for who, one in self._windows.items() if one.ends > now}
            await self._report({who: one for who, one in self._windows.items() if one.unreported})
            return Progress()

        return Job("command rates", step, woken=self._counted, throttle=Throttle(_REPORT_SECONDS))

    async def _report(self, windows: dict[str, _Window]) -> None:
        amounts = {who: window.unreported for who, window in windows.items()}
        counters = await self.add("commands", self._rates["commands"].seconds, amounts)
        for (who, window), (total, left_ms) in zip(windows.items(), counters, strict=True):
            window.unreported -= amounts[who]
            window.total, window.ends = total, time.monotonic() + left_ms / 1000

    def _refusal(self, limit: str, wait: float) -> Refusal:
        (most, seconds), retry_after = self._rates[limit], max(1, math.ceil(wait))
        return Refusal(
            "rate_limited",
            f"The limit is {most} {limit.replace('_', '-')} in {seconds} seconds."
            f" Wait {retry_after} seconds.",
            retry_after,
        )


def hashed(who: str) -> str:
    """Hashes an address or a typed login, so that the text itself stays out of the store."""
    return hashlib.sha256(who.encode()).hexdigest()[:24]


@lru_cache(8192)
def network_of(address: str) -> str:
    """Returns the network that limits count an address under: for IPv6, its whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed.packed, 64), strict=False))
