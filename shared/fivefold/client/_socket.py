"""Commands over one WebSocket, many at a time. It connects when it has to."""

import asyncio
import itertools
from typing import Any

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from fivefold.api.frames import Reply
from fivefold.client._http import limited_by_proxy, refusal_of, shown
from fivefold.runtime.web import proxy_for, tls_context

_REPLY = msgspec.json.Decoder(Reply)
# The gateway answers every command within about six seconds.
_REPLY_SECONDS = 15


class Socket:
    def __init__(self, url: str) -> None:
        self._url = url
        self._ids = itertools.count(1)
        self._opening = asyncio.Lock()
        self._line: _Line | None = None
        self._token = ""

    async def ask(self, token: str, frame: dict[str, Any]) -> Reply:
        """Raises `Refusal`, or `ConnectionError` if the outcome is unknown."""
        try:
            async with self._opening:
                if not (self._line and self._line.open and self._token == token):
                    await self.close()
                    self._line, self._token = await self._open(token), token
                line = self._line
            return await line.ask(str(next(self._ids)), frame)
        except (WebSocketException, OSError) as error:
            text = f"Lost the connection to {shown(self._url)}: {error!r}"
            raise ConnectionError(text) from error

    async def close(self) -> None:
        if line := self._line:
            self._line = None
            await line.close()

    async def _open(self, token: str) -> "_Line":
        address = f"ws{self._url.removeprefix('http')}/v1/ws"
        tls, proxy = tls_context() if address.startswith("wss:") else None, proxy_for(self._url)
        try:
            opened = await connect(address, ssl=tls, proxy=proxy, compression=None, close_timeout=1)
        except InvalidStatus as error:
            if error.response.status_code != 429:
                raise
            asked = error.response.headers.get_all("Retry-After")
            raise limited_by_proxy(address, "".join(asked[:1])) from None
        line = _Line(opened)
        try:
            await line.ask("auth", {"type": "auth", "token": token})
        except BaseException:
            await line.close()
            raise
        return line


class _Line:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._waiting: dict[str | None, asyncio.Future[Reply]] = {}
        self._reading = asyncio.create_task(self._read())

    @property
    def open(self) -> bool:
        return not self._reading.done()

    async def ask(self, request: str, frame: dict[str, Any]) -> Reply:
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting[request] = future
        try:
            async with asyncio.timeout(_REPLY_SECONDS):
                await self._connection.send(msgspec.json.encode({"id": request} | frame), text=True)
                reply = await future
        except TimeoutError:
            self._connection.transport.abort()
            raise
        finally:
            del self._waiting[request]
            if future.done() and not future.cancelled():
                future.exception()  # Seen, even if sending failed first.
        if reply.error:
            raise refusal_of(reply.error)
        return reply

    async def close(self) -> None:
        await self._connection.close()
        await asyncio.wait([self._reading])

    async def _read(self) -> None:
        try:
            while True:
                reply = _REPLY.decode(await self._connection.recv(decode=False))
                if (future := self._waiting.get(reply.id)) and not future.done():
                    future.set_result(reply)
        except (WebSocketException, msgspec.DecodeError) as error:
            for future in self._waiting.values():
                if not future.done():
                    future.set_exception(ConnectionError(str(error)))
