"""A socket to one server, which hands each reply on as it arrives.

redis-py says where and as whom to connect. Its own reading and writing would cost each call two
more turns of the event loop.
"""

import asyncio
import re
import socket
from collections.abc import Callable
from typing import Any, cast

import hiredis
from redis.asyncio.connection import Connection as RedisConnection
from redis.asyncio.connection import DefaultParser, SSLConnection
from redis.exceptions import AuthenticationError, BusyLoadingError, RedisError, ResponseError

from fivefold.store.errors import StoreDown, StoreError

Request = tuple[str | bytes | int, ...]
WRONG_PASSWORD = "The store refused the URL's user or password"

pack = cast(Callable[[Request], bytes], hiredis.pack_command)

_CONNECT_SECONDS = 2.0
_RUN_ID = re.compile(rb"run_id:(\w+)")
# OpenSSL's words for what only strict checking refuses.
_STRICTNESS = re.compile(r"key usage|key identifier|not marked critical", re.IGNORECASE)
_STRICTNESS_ADVICE = (
    " Python 3.13 and later check certificates strictly. Issue them again with the extensions"
    " that RFC 5280 asks for, or add ssl_exclude_verify_flags=VERIFY_X509_STRICT to the URL."
)


class Socket(asyncio.Protocol):
    """Redis's own errors are among the replies, each as a `ResponseError`."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.on_reply: Callable[[Any], None] = lambda _: None
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """Gives the reason."""
        self._reader = hiredis.Reader(replyError=_error_in)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self.close(str(error or "the connection was closed"))

    def data_received(self, data: bytes) -> None:
        try:
            self._reader.feed(data)
            while (reply := self._reader.gets()) is not False:
                self.on_reply(reply)
        except Exception as error:
            self.close(f"a reply made no sense ({error})")

    def close(self, reason: str = "closed") -> None:
        if not self.lost.done():
            self.lost.set_result(reason)
            self.transport.abort()

    def send(self, packed: bytes) -> bool:
        """Sends requests. Returns False if nothing went out, since the connection was lost."""
        if is_open := not (self.lost.done() or self.transport.is_closing()):
            self.transport.write(packed)
        return is_open

    async def ask(self, *request: str | bytes | int) -> Any:
        """Sends a request and waits for the reply. Nobody else may be using the socket."""
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.on_reply = reply.set_result
        self.send(pack(request))
        awaited = [reply, self.lost]
        await asyncio.wait(awaited, timeout=_CONNECT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if not reply.done():
            raise _unreachable(self.lost.result() if self.lost.done() else "")
        return reply.result()

    async def run_id(self) -> bytes:
        if isinstance(info := await self.ask("INFO", "server"), ResponseError):
            raise _unreachable(str(info))
        return run_id_in(info)


def run_id_in(info: bytes) -> bytes:
    """What tells one run of a server from any other. A proxy may give none."""
    return match[1] if (match := _RUN_ID.search(info)) else b""


async def connect(settings: RedisConnection) -> Socket:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            opened = await _dial(settings)
            try:
                await _greet(opened, settings)
            except BaseException:
                opened.close()
                raise
    # A host that is no name, or a TLS option that OpenSSL lacks, is a `ValueError`.
    except (RedisError, OSError, ValueError) as error:
        place = getattr(settings, "path", "") or f"{settings.host}:{settings.port}"
        raise _unreachable(f"{place}: {str(error) or 'no answer'}") from None
    return opened


async def _dial(settings: RedisConnection) -> Socket:
    loop = asyncio.get_running_loop()
    if path := getattr(settings, "path", ""):
        return (await loop.create_unix_connection(Socket, path))[1]
    tls = settings.ssl_context.get() if isinstance(settings, SSLConnection) else None
    transport, opened = await loop.create_connection(Socket, settings.host, settings.port, ssl=tls)
    if settings.socket_keepalive and (raw := transport.get_extra_info("socket")):
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in cast(dict[int, int], settings.socket_keepalive_options).items():
            raw.setsockopt(socket.IPPROTO_TCP, option, value)
    return opened


async def _greet(opened: Socket, settings: RedisConnection) -> None:
    greetings: list[tuple[Any, ...]] = []
    if settings.username or settings.password:
        greetings.append(("AUTH", *filter(None, [settings.username]), settings.password or ""))
    if settings.client_name:
        greetings.append(("CLIENT", "SETNAME", settings.client_name))
    if settings.db:
        greetings.append(("SELECT", settings.db))
    # A server that wants a password, or has too many clients, says so to the first request.
    for request in greetings or [("PING",)]:
        reply = await opened.ask(*request)
        cause = reply.__cause__ if isinstance(reply, ResponseError) else None
        if isinstance(cause, AuthenticationError):
            raise StoreError(f"{WRONG_PASSWORD}: {reply}")
        is_refused = greetings or (cause and not isinstance(cause, BusyLoadingError))
        if isinstance(reply, ResponseError) and is_refused:
            raise reply


def _error_in(text: str) -> ResponseError:
    error = DefaultParser.parse_error(text)  # type: ignore[no-untyped-call]
    if isinstance(error, ResponseError):
        return error
    # redis-py calls some of them lost connections, but they are plain refusals.
    refusal = ResponseError(str(error), status_code=error.status_code)
    refusal.__cause__ = error
    return refusal


def _unreachable(reason: str) -> StoreDown:
    advice = _STRICTNESS_ADVICE if _STRICTNESS.search(reason) else ""
    return StoreDown(f"Cannot reach the store: {reason or 'no answer'}{advice}")
