"""Asks a Cluster or the Sentinels whether a primary's missing replicas have only died."""

from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any

from redis.exceptions import ResponseError

from fivefold.runtime.tasks import all_of, both
from fivefold.store.connection._address import Address, Node
from fivefold.store.connection._info import Replica, info_in
from fivefold.store.connection._socket import Request, connect
from fivefold.store.connection._topology import Topology, members_in
from fivefold.store.errors import StoreError
from fivefold.store.replies import fields_in


async def missing_are_dead(topology: Topology, primary: Node, attached: list[Replica]) -> bool:
    """Whether none of them can have been promoted. The `attached` still follow the primary.

    It takes a majority that still names this primary, since a minority may be cut off from a
    promotion. And no missing replica may answer, since one that does could be promoted next.
    """
    if not topology.is_group:
        return False
    group = _Cluster(topology) if topology.cluster else _Sentinels(topology)
    replicas = await group.replicas_of(primary)
    trusted, replies = await both(
        group.majority_names(primary), _ask_each(topology.address, replicas, ("INFO",))
    )
    running = [info for info in map(info_in, replies) if info.get("loading") != "1"]
    unlinked = [info for info in running if info.get("master_link_status") != "up"]
    return (
        trusted
        and all(info.get("role") == "slave" for info in running)
        and len(running) <= len(attached)
        and len(unlinked) <= sum(replica.syncing for replica in attached)
    )


class _Cluster:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology

    async def replicas_of(self, primary: Node) -> set[Node]:
        ranges = await self._topology.ask_anyone(("CLUSTER", "SLOTS"))
        shards = [members_in(one, primary[0]) for one in ranges]
        return {node for members in shards if members[0] == primary for node in members[1:]}

    async def majority_names(self, primary: Node) -> bool:
        voters, slot = self._topology.primaries, self._topology.slot_of(primary)
        owners = [
            members_in(one, primary[0])[0]
            for ranges in await _ask_each(self._topology.address, voters, ("CLUSTER", "SLOTS"))
            for one in ranges
            if one[0] <= slot <= one[1]
        ]
        return set(owners) == {primary} and 2 * len(owners) > len(voters)


class _Sentinels:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._name = topology.address.primary_name or ""

    async def replicas_of(self, primary: Node) -> set[Node]:
        listed = await self._topology.ask_anyone(("SENTINEL", "REPLICAS", self._name))
        return {_node_in(_fields_in(one)) for one in listed} - {primary}

    async def majority_names(self, primary: Node) -> bool:
        request = ("SENTINEL", "MASTER", self._name)
        first = _fields_in(await self._topology.ask_anyone(request))
        others = []
        if first["num-other-sentinels"] != "0":
            listed = await self._topology.ask_anyone(("SENTINEL", "SENTINELS", self._name))
            others = [_node_in(_fields_in(one)) for one in listed]
        replies = await _ask_each(self._topology.address, others, request, sentinel=True)
        return _agree([first, *map(_fields_in, replies)], primary, len(others) + 1)


def _agree(views: list[dict[str, str]], primary: Node, voters: int) -> bool:
    epoch = max(int(view["config-epoch"]) for view in views)
    newest = [view for view in views if int(view["config-epoch"]) == epoch]
    if any("failover_in_progress" in view["flags"] for view in newest):
        return False
    agreeing = [view for view in newest if _node_in(view) == primary and view["flags"] == "master"]
    return 2 * len(agreeing) > voters


async def _ask_each(
    address: Address, nodes: Iterable[Node], request: Request, *, sentinel: bool = False
) -> list[Any]:
    """The replies of those that give one."""

    async def ask(node: Node) -> Any:
        settings = address.connection(node, sentinel=sentinel)
        with suppress(StoreError), closing(await connect(settings)) as socket:
            if not isinstance(reply := await socket.ask(*request), ResponseError):
                return reply
        return None

    return list(filter(None, await all_of(map(ask, nodes))))


def _fields_in(pairs: list[bytes]) -> dict[str, str]:
    return fields_in([word.decode("latin-1") for word in pairs])


def _node_in(fields: dict[str, str]) -> Node:
    return fields["ip"], int(fields["port"])
