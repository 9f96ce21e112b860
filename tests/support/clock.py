"""The domain's time, which a test can stop and move. The store's own goes on as it is."""

import time
from contextlib import contextmanager
from datetime import timedelta

from fivefold.store.clock import Clock


class Time:
    """One for all of a site's services, in milliseconds."""

    def __init__(self):
        # One value, since the site's thread reads it: how far ahead it is, and when it stopped.
        self._state = (0, None)

    def now(self):
        ahead, stopped_at = self._state
        return (stopped_at or _real()) + ahead

    def ahead(self):
        return self.now() - _real() if self._state[1] else self._state[0]

    def move(self, **span):
        ahead, stopped_at = self._state
        by_ms = timedelta(**span) // timedelta(milliseconds=1)
        self._state = (ahead + by_ms, stopped_at)
        return by_ms

    @contextmanager
    def stopped(self):
        """Meanwhile only `move` moves it, so nothing falls due because the machine is slow."""
        ahead, stopped_at = self._state
        self._state = (ahead, stopped_at or _real())
        try:
            yield
        finally:
            if not stopped_at:
                self._state = (self.ahead(), None)


class MovableClock(Clock):
    def __init__(self, connection, time):
        super().__init__(connection)
        self.now = time.now


def _real():
    return time.time_ns() // 10**6
