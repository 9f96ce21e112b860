"""The time by the store's clock, read without a round trip."""

import time

from fivefold.store import keys
from fivefold.store.connection import Connection

_TRUSTED_ROUND_TRIP = 0.25


class Clock:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._offset = 0.0

    def now(self) -> int:
        """The domain's time, which events, turns and months go by. Only a test moves it."""
        return self.store_now()

    def store_now(self) -> int:
        """The time that leases and commands' deadlines go by, which Redis checks too."""
        return int((time.monotonic() + self._offset) * 1000)

    async def set(self) -> None:
        asked = time.monotonic()
        seconds, microseconds = await self._connection.one(keys.META, "TIME")
        answered = time.monotonic()
        if not self._offset or answered - asked < _TRUSTED_ROUND_TRIP:
            self._offset = int(seconds) + int(microseconds) / 1e6 - (asked + answered) / 2
