"""FastStream's broker for each kind of store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from faststream.message import StreamMessage
from faststream.redis import RedisBroker, RedisClusterBroker, RedisSentinelBroker
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import SentinelManagedSSLConnection
from redis.backoff import NoBackoff

from fivefold.store.connection import Connection


def broker_for(connection: Connection, block_ms: int) -> RedisBroker:
    """Makes a broker whose subscribers get batches as `{"entries": …}`, in the form of XRANGE."""
    address = connection.address
    url = address.url_of(connection.topology.primaries[0])
    options: dict[str, Any] = {
        # Failures are reported by whoever also reads the store through the connection.
        "logger": None,
        "apply_types": False,
        "graceful_timeout": 1,
        "socket_timeout": block_ms / 1000 + 1,
        "parser": _parse,
        "decoder": _decode,
    }
    if connection.topology.cluster:
        return RedisClusterBroker(url, startup_nodes=connection.topology.primaries, **options)
    if not address.primary_name:
        # A read that loses its socket is safe to repeat, and FastStream would wait five seconds.
        return RedisBroker(url, retry=Retry(NoBackoff(), 1), **options)
    tls = {name: value for name, value in address.options.items() if name.startswith("ssl_")}
    if address.uses_tls:
        options["connection_class"] = SentinelManagedSSLConnection
    return RedisSentinelBroker(
        url,
        sentinels=address.nodes,
        sentinel_master_name=address.primary_name,
        sentinel_kwargs={"ssl": address.uses_tls, "socket_timeout": 1, **tls}
        | (address.sentinel_options or {}),
        **options,
    )


@asynccontextmanager
async def started(broker: RedisBroker) -> AsyncIterator[None]:
    try:
        await _start(broker)
        yield
    finally:
        # An error from a broker that is done with must not take the place of a cancellation.
        with suppress(Exception):
            await broker.stop()


async def _start(broker: RedisBroker) -> None:
    try:
        await broker.start()
    finally:
        # Before Python 3.12, redis-py drops a cancellation that comes as it finishes a write.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError


async def _parse(message: Any) -> StreamMessage[Any]:
    # The default parser cannot read binary fields.
    return StreamMessage(raw_message=message, body=b"", message_id="-", correlation_id="-")


async def _decode(message: StreamMessage[Any]) -> Any:
    batch = message.raw_message
    fields = ([word for pair in one.items() for word in pair] for one in batch["data"])
    return {"entries": list(zip(batch["message_ids"], fields, strict=True))}
