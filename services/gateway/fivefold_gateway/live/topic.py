"""Something that is read again when a signal says so, and now and then in case one was lost."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import NamedTuple

import structlog

from fivefold.store.errors import StoreDown
from fivefold_gateway.pacing import paced

_POLL_SECONDS = 10.0
_RETRY_SECONDS = 0.25

log = structlog.get_logger()


class Message(NamedTuple):
    sse: bytes
    frame: bytes


Messages = AsyncGenerator[list[Message], None]


def message(data: bytes, frame_start: bytes, event_id: str = "") -> Message:
    """Builds a message for SSE and WebSockets. `frame_start` is the frame's text before `data`."""
    head = f"id: {event_id}\n".encode() if event_id else b""
    return Message(b"%sdata: %s\n\n" % (head, data), b"%s%s}" % (frame_start, data))


async def deliver(messages: Messages, send: Callable[[list[Message]], Awaitable[None]]) -> None:
    """Sends messages to a follower. Only the first batch is paced like other reads."""

    async def join() -> None:
        if first := await anext(messages, None):
            await send(first)

    async with aclosing(messages):
        await paced("new followers", join())
        async for some in messages:
            await send(some)


class Topic(ABC):
    pause_per_follower = 0.0
    """Merges changes while many are being served, so that commands keep their share of time."""

    def __init__(self) -> None:
        self.followers = 0
        self.revision = 0
        self._poked = asyncio.Event()
        self._changed = asyncio.Event()
        self._task = asyncio.create_task(self._run())
        self._timer = asyncio.get_running_loop().call_later(self.patience(), self._poll)

    @abstractmethod
    async def refresh(self) -> bool:
        """Reads the store, and says whether there is anything new."""

    def follows_a_move(self) -> bool:
        """Whether the next refresh is part of play, and so must not wait among other reads."""
        return False

    def poke(self) -> None:
        self._poked.set()

    def catch_up(self) -> None:
        """Reads the store again, because signals may have been missed."""
        self.poke()

    def close(self) -> None:
        self._task.cancel()
        # The task's traceback leads back here, and a cycle would wait long for the collector.
        del self._task
        self._timer.cancel()

    def patience(self) -> float:
        return _POLL_SECONDS * random.uniform(1, 1.5)

    async def passed(self, revision: int) -> None:
        while self.revision <= revision:
            await self._changed.wait()

    def _poll(self) -> None:
        self.catch_up()
        self._timer = asyncio.get_running_loop().call_later(self.patience(), self._poll)

    async def _run(self) -> None:
        while True:
            self._poked.clear()
            await self._try_refresh()
            await self._poked.wait()

    async def _try_refresh(self) -> None:
        try:
            reading = self.refresh()
            changed = await (
                reading if self.follows_a_move() else paced(type(self).__name__, reading)
            )
        except StoreDown:
            await asyncio.sleep(_RETRY_SECONDS)
            self.catch_up()
            return
        except Exception:
            log.exception("could not read for a stream", topic=type(self).__name__)
            return
        if changed or not self.revision:
            self.revision += 1
            self._changed.set()
            self._changed.clear()
            if self.pause_per_follower:
                await asyncio.sleep(self.followers * self.pause_per_follower)
