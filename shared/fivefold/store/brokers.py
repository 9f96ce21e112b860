"""FastStream's broker for each kind of store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from faststream.redis import RedisBroker, RedisClusterBroker, RedisSentinelBroker
from redis.asyncio.sentinel import SentinelManagedSSLConnection

from fivefold.store.link import Link


def broker_for(link: Link, **codecs: Any) -> RedisBroker:
    address = link.address
    url = address.url_of(link.topology.primaries[0])
    options: dict[str, Any] = {
        # Failures are reported by whoever also reads the store through the link.
        "logger": None,
        "apply_types": False,
        "graceful_timeout": 1,
        "socket_timeout": 5,
        **codecs,
    }
    if link.topology.cluster:
        return RedisClusterBroker(url, startup_nodes=link.topology.primaries, **options)
    if not address.primary_name:
        return RedisBroker(url, **options)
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
