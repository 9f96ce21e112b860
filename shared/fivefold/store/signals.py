"""Listens for change signals. They are only hints; the streams are the truth."""

import asyncio
from collections.abc import Callable, Mapping

import structlog
from redis.asyncio.connection import Connection
from redis.exceptions import RedisError, ResponseError

from fivefold.store import keys
from fivefold.store.errors import StoreError
from fivefold.store.link import Link, ask_run_id, refusal_of

_PING_SECONDS = 1.0
_MISSED_PINGS = 3

log = structlog.get_logger()


class Listener:
    """Stays subscribed. `resumed` is called whenever messages may have been missed."""

    def __init__(
        self,
        link: Link,
        handlers: Mapping[str, Callable[[bytes], None]],
        listening: asyncio.Event,
        resumed: Callable[[], None] = lambda: None,
    ) -> None:
        self.listening = listening
        self._link = link
        self._handlers = {channel.encode(): handler for channel, handler in handlers.items()}
        self._resumed = resumed
        self._unanswered = 0
        self._complaint = ""

    async def run(self) -> None:
        while True:
            try:
                await self._listen()
            except* (StoreError, RedisError, OSError) as errors:
                self._complain(errors.exceptions[0])
            self.listening.clear()
            await asyncio.sleep(0.1)

    def _complain(self, error: Exception) -> None:
        reason = str(refusal_of(error) if isinstance(error, ResponseError) else error)
        if self.listening.is_set() or reason != self._complaint:
            event = "lost the store" if self.listening.is_set() else "cannot subscribe"
            log.warning(event, reason=reason)
        self._complaint = reason

    async def _listen(self) -> None:
        topology = self._link.topology
        node, last_scouted = topology.node_of(keys.META), topology.run_id
        connection = await self._link.connection(node)
        try:
            run_ids = {last_scouted, await ask_run_id(connection)}
            await connection.send_packed_command(
                connection.pack_command("SUBSCRIBE", *self._handlers), check_health=False
            )
            self._unanswered = 0
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._read(connection))
                while self._unanswered < _MISSED_PINGS:
                    await asyncio.sleep(_PING_SECONDS)
                    if node != topology.node_of(keys.META) or topology.run_id not in run_ids:
                        raise ConnectionError("another server is the primary now")
                    self._unanswered += 1
                    await connection.send_packed_command(b"PING\r\n", check_health=False)
                raise TimeoutError("no answer to pings")
        finally:
            await connection.disconnect(nowait=True)

    async def _read(self, connection: Connection) -> None:
        while True:
            kind, *message = await connection.read_response()
            self._unanswered = 0
            if kind == b"message":
                try:
                    self._handlers[message[0]](message[1])
                except Exception:
                    log.exception("could not act on a signal", channel=message[0].decode())
            elif kind == b"subscribe" and message[1] == len(self._handlers):
                self.listening.set()
                self._resumed()
