"""The time by the store's clock, read without a round trip."""

import time
from contextlib import suppress
from datetime import timedelta

import msgspec
import structlog

from fivefold.store import doubt, keys
from fivefold.store.connection import Connection, Script
from fivefold.store.doubt import Doubt

_TRUSTED_ROUND_TRIP = 0.25
_SWAP = Script(__file__, "swap")

log = structlog.get_logger()


class Clock:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._offset = 0.0
        self._stored = b""
        self._known: Doubt | None = None

    @property
    def step(self) -> int:
        """How far the store's clock has moved ahead, while that is in doubt. Otherwise 0."""
        return self._known.step if self._known else 0

    def now(self) -> int:
        """The domain's time, which events, turns and months go by. Only a test moves it."""
        return self.store_now() - self.step

    def store_now(self) -> int:
        """The time that leases and commands' deadlines go by, which Redis checks too."""
        return int((time.monotonic() + self._offset) * 1000)

    async def set(self) -> None:
        """Reads the store's clock, and what the services know of its steps."""
        asked = time.monotonic()
        requests = [("TIME",), ("GET", keys.CLOCK)]
        (seconds, microseconds), stored = await self._connection.read(keys.CLOCK, requests)
        answered = time.monotonic()
        if self._offset and answered - asked >= _TRUSTED_ROUND_TRIP:
            return
        offset = int(seconds) + int(microseconds) / 1e6 - (asked + answered) / 2
        jump = int((offset - self._offset) * 1000) if self._offset else 0
        self._offset = offset
        before, after, now = _decode(self._stored), _decode(stored or b""), self.store_now()
        known = doubt.newest(self._known, before, after) or Doubt(now - jump)
        self._stored, self._known = stored or b"", doubt.after_reading(known, now, jump)

    async def share(self) -> None:
        """Stores what `set` has found, for other processes and for the next start."""
        known, stored = self._known, _decode(self._stored)
        if known is None or (stored and not doubt.is_worth_storing(known, stored)):
            return
        swap = (self._stored, msgspec.json.encode(known))
        is_stored = await self._connection.run(_SWAP, [keys.CLOCK], swap)
        if is_stored and known.step != (stored.step if stored else 0):
            if known.step:
                log.warning("the store's clock is in doubt", reason=self.warning())
            else:
                log.info("the store's clock is no longer in doubt")

    def warning(self) -> str:
        way, span = "ahead" if self.step > 0 else "back", round(abs(self.step), -3)
        return (
            f"the store's clock has moved {way} by {timedelta(milliseconds=span)}. Fivefold keeps"
            " its own time and closes no month, until the clock comes back or has run steadily for"
            " an hour. If the clock is right, run `fivefold clock accept`"
        )

    async def accept(self) -> None:
        """Believes the store's clock from now on."""
        believed = msgspec.json.encode(Doubt(self.store_now()))
        await self._connection.one(keys.CLOCK, "SET", keys.CLOCK, believed)
        await self.set()


def _decode(stored: bytes) -> Doubt | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(stored, type=Doubt)
    return None
