"""An outage is not a player's fault, so a clock that the server enforces gets that time back."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

Outage = tuple[int, int]
"""The last sign of life before it, and the first after it."""

SHORTEST_OUTAGE_MS = 1000
RECONNECTION_MS = 2000
"""Added to each outage, since clients need a moment to find out that it is over."""
OUTAGES_KEPT = 500
LONGEST_SILENCE_MS = 30 * 24 * 3600 * 1000
"""After this, a turn with no clock can be claimed."""


class Uptime(Struct, array_like=True, frozen=True):
    """When players could reach one partition. This is a storage contract."""

    seen: int = 0
    """The latest sign of life."""
    outages: tuple[Outage, ...] = ()
    upgraded_at: int = 0
    """When it was migrated to format 3. Silence before then could not lose a game."""
    last_due: int = 0
    """No clock is due later than this. So what the schedule has after it are only offers."""

    def is_down(self, now: int) -> bool:
        return self.seen > 0 and now - self.seen > SHORTEST_OUTAGE_MS

    def alive(self, now: int) -> "Uptime":
        """Returns the uptime after a sign of life."""
        outages = (*self.outages, (self.seen, now)) if self.is_down(now) else self.outages
        if now < self.seen:
            # The clock was ahead, so what looked like a long outage has not happened.
            outages = tuple((start, min(end, now)) for start, end in outages if start < now)
        if len(outages) > OUTAGES_KEPT:
            # The two that lie closest become one, which can only favour a player.
            place = min(range(OUTAGES_KEPT), key=lambda n: outages[n + 1][0] - outages[n][1])
            merged = (outages[place][0], outages[place + 1][1])
            outages = (*outages[:place], merged, *outages[place + 2 :])
        return replace(self, seen=now, outages=outages)


def extended(began: int, deadline: int, outages: Sequence[Outage]) -> int:
    """The deadline of a turn, with the time of the outages that cut into it."""
    for start, end in outages:
        if end > began and start <= deadline:
            deadline += end - max(start, began) + RECONNECTION_MS
    return deadline
