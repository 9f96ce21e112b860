"""Listens for change signals. They are only hints; the streams are the truth."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

import structlog
from redis.exceptions import ResponseError

from fivefold.runtime.ticks import until_tick
from fivefold.store import keys
from fivefold.store.connection import Connection, Socket, pack, refusal_of
from fivefold.store.errors import StoreDown, StoreError

_PING_SECONDS = 1.0
_MISSED_PINGS = 3

log = structlog.get_logger()


class Listening(asyncio.Event):
    """It is set while a `Listener` is subscribed."""

    trouble = StoreDown("It has not subscribed yet.")
    """Why it is not."""


class Listener:
    """Stays subscribed. `resumed` is called whenever messages may have been missed."""

    def __init__(
        self,
        connection: Connection,
        handlers: Mapping[str, Callable[[bytes], None]],
        listening: Listening,
        resumed: Callable[[], None] = lambda: None,
    ) -> None:
        self.listening = listening
        self._connection = connection
        self._handlers = {channel.encode(): handler for channel, handler in handlers.items()}
        self._resumed = resumed
        self._unanswered = 0
        self._last_reason = ""
        self._refusal: StoreError | None = None

    async def run(self) -> None:
        while True:
            try:
                await self._listen()
            except (StoreError, OSError) as error:
                self._complain(str(error))
                self.listening.trouble = (
                    error if isinstance(error, StoreDown) else StoreDown(str(error))
                )
            self.listening.clear()
            await asyncio.sleep(0.1)

    def _complain(self, reason: str) -> None:
        if self.listening.is_set() or reason != self._last_reason:
            event = "lost the store" if self.listening.is_set() else "cannot subscribe"
            log.warning(event, reason=reason)
        self._last_reason = reason

    async def _listen(self) -> None:
        topology = self._connection.topology
        node, last_scouted = topology.node_of(keys.META), topology.run_id
        with closing(await self._connection.socket(node)) as socket:
            run_ids = {last_scouted, await socket.run_id()}
            socket.on_reply, self._unanswered = partial(self._take, socket), 0
            self._refusal = None
            socket.send(pack(("SUBSCRIBE", *self._handlers)))
            while not (await asyncio.wait([socket.lost], timeout=until_tick(_PING_SECONDS)))[0]:
                if node != topology.node_of(keys.META) or topology.run_id not in run_ids:
                    raise ConnectionError("another server is the primary now")
                if self._unanswered >= _MISSED_PINGS:
                    raise TimeoutError("no answer to pings")
                self._unanswered += 1
                socket.send(pack(("PING",)))
            raise self._refusal or ConnectionError(socket.lost.result())

    def _take(self, socket: Socket, reply: Any) -> None:
        self._unanswered = 0
        if isinstance(reply, ResponseError):
            self._refusal = (
                StoreDown("The store's memory is full.", explained=True)
                if reply.status_code == "OOM"
                else refusal_of(reply)
            )
            socket.close(str(self._refusal))
        elif reply[0] == b"message":
            try:
                self._handlers[reply[1]](reply[2])
            except Exception:
                log.exception("could not act on a signal", channel=reply[1].decode())
        elif reply[0] == b"subscribe" and reply[2] == len(self._handlers):
            self.listening.set()
            self._resumed()
