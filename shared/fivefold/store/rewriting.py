"""Has a server write its append-only file anew, from what it holds now."""

import asyncio
from contextlib import suppress

from redis.exceptions import ResponseError

from fivefold.runtime.tasks import all_of
from fivefold.store.connection import Connection, Node, info_in, replicas_in
from fivefold.store.errors import StoreError

_LOOK_SECONDS = 0.05


async def rewrite(connection: Connection, primary: Node) -> str:
    """Rewrites the files of a primary and its replicas. If it does not allow that, says why."""

    async def of_replica(node: Node) -> None:
        # Behind one endpoint, replicas may be out of reach.
        with suppress(StoreError):
            await _rewrite(connection, node)

    if not (refusal := await _rewrite(connection, primary)):
        replicas = replicas_in(info_in(await connection.ask_node(primary, "INFO", "replication")))
        await all_of(of_replica(replica.node) for replica in replicas)
    return refusal


async def _rewrite(connection: Connection, node: Node) -> str:
    # One that is under way began from older data.
    if (await _until_idle(connection, node)).get("aof_enabled") != "1":
        return ""
    if isinstance(reply := await connection.ask_node(node, "BGREWRITEAOF"), ResponseError):
        if reply.status_code == "NOPERM" or "unknown command" in str(reply):
            return str(reply)
        raise StoreError(f"The store did not rewrite its file: {reply}")
    if (await _until_idle(connection, node)).get("aof_last_bgrewrite_status") != "ok":
        raise StoreError("The store could not rewrite its file. See its log.")
    return ""


async def _until_idle(connection: Connection, node: Node) -> dict[str, str]:
    while True:
        info = info_in(await connection.ask_node(node, "INFO", "persistence"))
        if "1" not in (info.get("aof_rewrite_in_progress"), info.get("aof_rewrite_scheduled")):
            return info
        await asyncio.sleep(_LOOK_SECONDS)
