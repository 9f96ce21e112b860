"""Each write costs an fsync, during which no move commits. So on a busy site, jobs write seldom."""

import math
import time

_CALM_ENTRIES_PER_SECOND = 4
_SECONDS_PER_ENTRY = 0.03


class Throttle:
    """Slows one job: the more it has had to do lately, the longer it pauses after a step."""

    def __init__(self, shortest: float, longest: float = 0, phase: float = 0) -> None:
        self.shortest, self._longest, self._phase = shortest, longest or shortest, phase
        self._stepped_at = self._pace = 0.0

    def after(self, done: int) -> float:
        now = time.monotonic()
        self._pace = self._pace * math.exp(self._stepped_at - now) + done
        self._stepped_at = now
        pause = self._pace * _SECONDS_PER_ENTRY if self._pace > _CALM_ENTRIES_PER_SECOND else 0
        if pause >= self._longest:
            # Those of one phase wake together, and share an fsync.
            pause = self._longest - (now + self._phase) % self._longest
        return max(pause, self.shortest)
