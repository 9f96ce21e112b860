"""Tells the connection how many replicas must confirm a write, for `--wait-replicas auto`.

A primary that is cut off sees its replicas vanish, so the store remembers how many each has had.
It keeps a number, not their addresses, so that a new replica takes the place of an old one.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from fivefold.runtime.logs import LogOnce
from fivefold.runtime.tasks import all_of, stop
from fivefold.runtime.ticks import until_tick
from fivefold.store import keys, meta
from fivefold.store.connection import (
    Connection,
    Node,
    Quorum,
    Replica,
    info_in,
    missing_are_dead,
    replicas_in,
)
from fivefold.store.errors import StoreError
from fivefold.store.replies import fields_in

RETIRE = "fivefold replica retire"

_LOOK_SECONDS = 0.5

log = structlog.get_logger()


async def remembered(connection: Connection) -> dict[str, int]:
    """How many replicas each server must have while it is a primary."""
    pairs = await connection.peek(keys.REPLICAS, "HGETALL", keys.REPLICAS)
    return {name.decode(): int(count) for name, count in fields_in(pairs).items()}


async def retire(connection: Connection, least: int = 0) -> int:
    """Stops waiting for the replicas that are missing now, and gives their number."""
    known, retired = await remembered(connection), 0
    for node in connection.topology.primaries:
        shard = connection.topology.shard_of(node)
        info = info_in(await connection.ask_node(node, "INFO", "replication"))
        confirming = sum(replica.confirms for replica in replicas_in(info))
        if (missing := known.get(shard[0], 0) - confirming) <= 0:
            continue
        if confirming < least:
            raise StoreError(
                "With --durability replicas, only a replica keeps moves safe. Add one, or run the"
                " services with --durability none until you have."
            )
        await _remember(connection, shard, confirming)
        connection.expect(node, Quorum(confirming))
        retired += missing
    return retired


async def _remember(connection: Connection, shard: list[str], count: int) -> None:
    fields = [word for server in shard for word in (server, str(count))]
    await meta.write_even_if_full(connection, "HSET", keys.REPLICAS, *fields)


class Tracker:
    """No quorum falls below `least`. Only a tracker that `remembers` changes the stored numbers."""

    def __init__(self, connection: Connection, *, least: int, remembers: bool) -> None:
        self._connection = connection
        self._least = least
        self._remembers = remembers
        self._known: dict[str, int] = {}
        self._log_once = LogOnce("cannot learn what has become of a missing replica")

    async def look(self) -> None:
        # On a Cluster the other shards go on while the one that remembers is down.
        with suppress(StoreError):
            self._known = await remembered(self._connection)
        await all_of(map(self._look_at, self._connection.topology.primaries))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async def keep_looking() -> None:
            while True:
                await asyncio.sleep(until_tick(_LOOK_SECONDS))
                with suppress(StoreError):
                    await self.look()

        task = asyncio.create_task(keep_looking())
        try:
            yield
        finally:
            await stop(task)

    async def _look_at(self, node: Node) -> None:
        connection, shard = self._connection, self._connection.topology.shard_of(node)
        info = info_in(await connection.ask_node(node, "INFO", "replication"))
        if info.get("role", "master") != "master":
            return
        replicas, known = replicas_in(info), self._known.get(shard[0], 0)
        confirming = sum(replica.confirms for replica in replicas)
        needed = max(known, confirming)
        self._expect(node, needed, confirming)
        if not self._remembers:
            return
        if 0 < confirming < needed and await self._have_died(node, replicas):
            log.warning("retired a dead replica", replicas=confirming)
            self._expect(node, needed := confirming, confirming)
        # Only a primary that has all its replicas writes, so that no retirement is undone.
        if needed == confirming and any(self._known.get(one, 0) != needed for one in shard):
            self._known |= dict.fromkeys(shard, needed)
            with suppress(StoreError):
                await _remember(connection, shard, needed)

    async def _have_died(self, node: Node, replicas: list[Replica]) -> bool:
        attached = [replica for replica in replicas if not replica.silent]
        try:
            return await missing_are_dead(self._connection.topology, node, attached)
        except StoreError as error:
            self._log_once.warn(error)
            return False

    def _expect(self, node: Node, needed: int, confirming: int) -> None:
        quorum = Quorum(max(needed, self._least), short=confirming < needed)
        if self._remembers and quorum.short and not self._connection.quorum_of(node).short:
            advice = f"if it is gone for good and was not promoted, run `{RETIRE}`"
            log.error("play waits for a missing replica", replicas=confirming, advice=advice)
        self._connection.expect(node, quorum)
