"""Periodic work happens on common ticks, since waking an idle process costs more than the work.

All processes of a machine have the same monotonic clock, so Redis is woken once for all of them.
"""

import time

_EARLIEST = 0.01
"""A timer may end a little before its time, and must not be set for the same tick again."""


def until_tick(period: float) -> float:
    """Returns the seconds until the clock is next at a multiple of the period."""
    return period + _EARLIEST - (time.monotonic() + _EARLIEST) % period
