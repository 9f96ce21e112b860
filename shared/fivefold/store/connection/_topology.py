"""Which server holds which key."""

import asyncio
from contextlib import closing
from typing import Any

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import ResponseError

from fivefold.store.connection._address import Address, Node
from fivefold.store.connection._pipeline import Pipeline
from fivefold.store.connection._socket import WRONG_PASSWORD, Request, connect, run_id_in
from fivefold.store.errors import StoreDown, StoreError

_PATIENCE = 1.0


class Topology:
    def __init__(self, address: Address) -> None:
        self.cluster = False
        self.run_id = b""
        """For a URL of one server: which server a new connection last reached."""
        self.address = address
        self._known = list(address.nodes)
        """Whom to ask. Whoever answered last comes first, and whoever failed last comes last."""
        self._owners: list[Node] = [address.nodes[0]]
        self._shards: dict[Node, list[str]] = {}
        self._pipelines: dict[Node, Pipeline] = {}
        self._scout = address.connection(address.nodes[0])
        self._refreshing: asyncio.Task[None] | None = None
        self._doubted = False

    @property
    def is_group(self) -> bool:
        """A Cluster or Sentinels, which say where the primaries are."""
        return self.cluster or self.address.primary_name is not None

    @property
    def moves(self) -> bool:
        """A managed service's one address also follows its primary. Only a socket stays put."""
        return self._known[0][1] != 0

    @property
    def primaries(self) -> list[Node]:
        return sorted(set(self._owners))

    def node_of(self, key: str) -> Node:
        return self._owners[key_slot(key.encode()) if self.cluster else 0]

    def shard_of(self, primary: Node) -> list[str]:
        """On a Cluster, the lasting ids of this primary and then of its replicas."""
        return self._shards.get(primary) or ["primary"]

    def slot_of(self, primary: Node) -> int:
        return self._owners.index(primary) if primary in self._owners else 0

    async def discover(self) -> None:
        if self.address.primary_name is None:
            info = await self.ask_anyone(("INFO",))
            if b"_mode:sentinel" in info:
                raise StoreError("This is a Sentinel. Write redis+sentinel://HOST:PORT/NAME.")
            self.cluster = b"cluster_enabled:1" in info
            self._owners = self._known[:1] * (REDIS_CLUSTER_HASH_SLOTS if self.cluster else 1)
            self.run_id = b"" if self.cluster else run_id_in(info)
        if self.is_group:
            await self._refresh()
        else:
            await self.close()

    def doubt(self) -> None:
        """The map led astray. Its source may be cut off from the rest, so another is asked next."""
        self._doubted = True

    async def refresh(self) -> None:
        """Callers at the same moment share one look-up. A failed one keeps the old map."""
        if self.moves:
            if self._refreshing is None or self._refreshing.done():
                self._refreshing = asyncio.create_task(self._try_refresh())
            await asyncio.shield(self._refreshing)

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])
        while self._pipelines:
            await self._pipelines.popitem()[1].close()

    async def _try_refresh(self) -> None:
        if self._doubted:
            self._doubted = False
            self._known.append(self._known.pop(0))
        try:
            await (self._refresh() if self.is_group else self._scout_endpoint())
        except StoreError:
            return

    async def _scout_endpoint(self) -> None:
        """Open connections stay with the old primary, so only a new one shows a failover."""
        with closing(await connect(self._scout)) as scout:
            self.run_id = await scout.run_id()

    async def _refresh(self) -> None:
        if name := self.address.primary_name:
            found = await self.ask_anyone(("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name))
            self._owners = [(found[0].decode(), int(found[1]))]
            return
        for slots in await self.ask_anyone(("CLUSTER", "SLOTS")):
            (first, last), nodes = slots[:2], members_in(slots, self._known[0][0])
            self._owners[first : last + 1] = nodes[:1] * (last - first + 1)
            self._known += [node for node in nodes if node not in self._known]
            self._shards[nodes[0]] = [member[2].decode() for member in slots[2:]]

    async def ask_anyone(self, request: Request) -> Any:
        failure: StoreError | None = None
        for node in list(self._known):
            self._known.remove(node)
            self._known.append(node)
            if node not in self._pipelines:
                sentinel = self.address.primary_name is not None
                connection = self.address.connection(node, sentinel=sentinel)
                self._pipelines[node] = Pipeline(connection, _PATIENCE)
            try:
                [reply] = await self._pipelines[node].ask([request])
            except StoreError as error:
                failure = error
                continue
            if isinstance(reply, ResponseError):
                failure = _refusal(request, reply)
                continue
            if not reply:
                # A Sentinel or node that has just been reset knows nothing; the next one may.
                failure = failure or self._nobody_knows()
                continue
            self._known.remove(node)
            self._known.insert(0, node)
            return reply
        raise failure or StoreDown("The URL names no server.")

    def _nobody_knows(self) -> StoreError:
        if name := self.address.primary_name:
            return StoreError(f"The Sentinels know no primary called {name!r}. Check the URL.")
        return StoreDown("The Cluster has no slots yet.")


def members_in(slots: list[Any], default_host: str) -> list[Node]:
    """The primary of one range of CLUSTER SLOTS, and then its replicas."""
    return [((host or b"").decode() or default_host, port) for host, port, *_ in slots[2:]]


def _refusal(request: Request, error: ResponseError) -> StoreError:
    if error.status_code == "LOADING":
        return StoreDown("The store is loading its data.")
    if error.status_code == "NOAUTH":
        return StoreError(f"{WRONG_PASSWORD}: {error}")
    return StoreError(f"The store refused {request[0]!s}: {error}")
