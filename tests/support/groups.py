"""A real Redis Cluster and a real Sentinel group, on loopback."""

from contextlib import suppress
from itertools import chain, repeat
from urllib.parse import quote

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tests.support.nodes import HOST, PASSWORD, SENTINEL_PASSWORD, Certificates, Node
from tests.support.redis_server import free_port
from tests.support.relay import Relay
from tests.support.waiting import until

_FAILURE_MS = 2000


class _Group:
    """`secure` turns TLS and passwords on. `servers` are the nodes that hold data."""

    def __init__(self, folder, secure):
        self.servers, self.watchers = [], []
        self._certificates = Certificates(folder) if secure else None

    def fail_over(self, key, *, gently=False):
        """Kills the primary that holds the key, and starts it again once it has been replaced.

        `gently` is a planned failover, which promotes a replica beside the live primary.
        """
        until(self.is_whole, 90, "every replica to follow its primary")
        old = self.primary_of(key)
        if gently:
            self._promote(self.replicas_of(key)[0])
        else:
            old.kill()
        until(lambda: self.primary_of(key) is not old, 90, "a replica to be promoted")
        if not gently:
            old.start()
        until(self.is_whole, 90, "the old primary to follow the new")

    def replicas_of(self, key):
        port = str(self.primary_of(key).port)
        states = {node: node.fields("INFO", "replication") for node in self.servers}
        return [node for node, state in states.items() if state.get("master_port") == port]

    def _url(self, kind, nodes, path="", query=""):
        hosts = ",".join(node.address for node in nodes)
        if not self._certificates:
            return f"redis+{kind}://{hosts}{path}"
        password = quote(PASSWORD, safe="")
        return f"rediss+{kind}://:{password}@{hosts}{path}?{self._certificates.query()}{query}"

    def _replicas_follow(self, primaries):
        states = [node.fields("INFO", "replication") for node in self.servers]
        online = [text for state in states for text in state.values() if "state=online" in text]
        linked = [state for state in states if state.get("master_link_status") == "up"]
        return len(online) == len(linked) == len(self.servers) - primaries

    def __enter__(self):
        try:
            self._start()
            until(self.is_whole, 90, f"the {type(self).__name__} to form")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in (*self.watchers, *self.servers):
            node.kill()


class Cluster(_Group):
    """Three primaries, each with one replica. The first has `spares` more."""

    def __init__(self, folder, secure=False, failure_ms=_FAILURE_MS, spares=0):
        super().__init__(folder, secure)
        self._bus_ports = [free_port() for _ in range(6 + spares)]
        settings = [
            *("cluster-enabled yes", f"cluster-announce-ip {HOST}"),
            *(f"cluster-node-timeout {failure_ms}", "cluster-replica-validity-factor 0"),
            "cluster-allow-replica-migration no",
        ]
        self.servers = [
            Node(folder / f"node-{number}", [*settings, f"cluster-port {bus}"], self._certificates)
            for number, bus in enumerate(self._bus_ports)
        ]
        self.url = self._url("cluster", self.servers[:2])

    def primary_of(self, key):
        slot, witness = key_slot(key.encode()), next(node for node in self.servers if node.alive)
        [port] = [port for first, last, port in _owners(witness) if first <= slot <= last]
        return next(node for node in self.servers if node.port == port)

    def is_whole(self):
        states = {node.fields("CLUSTER", "INFO")["cluster_state"] for node in self.servers}
        maps = [_owners(node) for node in self.servers]
        roles = [node.ask("CLUSTER", "NODES") for node in self.servers]
        return (
            states == {"ok"}
            and all(one == maps[0] for one in maps)
            and all(one.count(b"slave") == len(roles) - 3 and b",fail" not in one for one in roles)
            and self._replicas_follow(3)
        )

    def move_slot(self, key, keys_at_once=5):
        """Moves the key's slot to another primary, as `redis-cli --cluster reshard` does."""
        slot, source = key_slot(key.encode()), self.primary_of(key)
        target, third = (node for node in self.servers if node.is_primary and node is not source)
        target_id = target.ask("CLUSTER", "MYID")
        target.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", source.ask("CLUSTER", "MYID"))
        source.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        password = ("AUTH", PASSWORD) if self._certificates else ()
        while names := source.ask("CLUSTER", "GETKEYSINSLOT", slot, keys_at_once):
            source.ask("MIGRATE", HOST, target.port, "", 0, 20_000, *password, "KEYS", *names)
        for node in (target, source, third):
            node.ask("CLUSTER", "SETSLOT", slot, "NODE", target_id)
        until(lambda: self.primary_of(key) is target and self.is_whole(), what="the slot to move")

    def _promote(self, replica):
        # Without FORCE the old primary would pause its clients first, which risks nothing.
        replica.ask("CLUSTER", "FAILOVER", "FORCE")

    def _start(self):
        for node in self.servers:
            node.start(wait=False)
        for epoch, node in enumerate(self.servers, 1):
            node.started().ask("CLUSTER", "SET-CONFIG-EPOCH", epoch)
        primaries, replicas = self.servers[:3], self.servers[3:]
        for third, node in enumerate(primaries):
            first, end = (REDIS_CLUSTER_HASH_SLOTS * part // 3 for part in (third, third + 1))
            node.ask("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for number, node in enumerate(self.servers):
            for other, bus in zip(self.servers[:number], self._bus_ports, strict=False):
                node.ask("CLUSTER", "MEET", HOST, other.port, bus)
        for primary, replica in zip(chain(primaries, repeat(primaries[0])), replicas, strict=False):
            name = primary.ask("CLUSTER", "MYID")
            until(lambda name=name, replica=replica: name in replica.ask("CLUSTER", "NODES"))
            replica.ask("CLUSTER", "REPLICATE", name)


class Sentinel(_Group):
    """A primary and two replicas, watched by three Sentinels."""

    NAME = "fivefold"

    def __init__(self, folder, secure=False, failure_ms=_FAILURE_MS):
        super().__init__(folder, secure)
        primary = Node(folder / "node-0", (), self._certificates)
        follow = [f"replicaof {HOST} {primary.port}"]
        self.servers = [primary]
        self.servers += [Node(folder / f"node-{n}", follow, self._certificates) for n in (1, 2)]
        settings = [
            f"sentinel monitor {self.NAME} {HOST} {primary.port} 2",
            f"sentinel down-after-milliseconds {self.NAME} {failure_ms}",
            f"sentinel failover-timeout {self.NAME} 5000",
            f"sentinel announce-ip {HOST}",
            *([f'sentinel auth-pass {self.NAME} "{PASSWORD}"'] if secure else []),
        ]
        self.watchers = [
            Node(folder / f"sentinel-{number}", settings, self._certificates, sentinel=True)
            for number in range(3)
        ]
        query = f"&sentinel_password={quote(SENTINEL_PASSWORD, safe='')}"
        self.url = self._url("sentinel", self.watchers, f"/{self.NAME}", query)

    def primary_of(self, _key):
        witness = next(node for node in self.watchers if node.alive)
        _, port = witness.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self.NAME)
        return next(node for node in self.servers if node.port == int(port))

    def is_whole(self):
        expected = f"status=ok,address={self.primary_of('').address},slaves=2,sentinels=3"
        views = [node.fields("INFO", "sentinel")["master0"] for node in self.watchers if node.alive]
        return all(view.endswith(expected) for view in views) and self._replicas_follow(1)

    def _promote(self, _replica):
        def begins():
            with suppress(redis.ResponseError):
                return self.watchers[0].ask("SENTINEL", "FAILOVER", self.NAME)

        until(begins, 90, "a Sentinel to begin a failover")

    def _start(self):
        for node in self.servers:
            node.start()
        # A Sentinel looks for replicas at its start, and then only every ten seconds.
        until(lambda: self._replicas_follow(1), what="the replicas to follow")
        for node in self.watchers:
            # By default it takes ten seconds to notice that an old primary is back.
            node.start().ask("SENTINEL", "DEBUG", "INFO-PERIOD", 1000, "PUBLISH-PERIOD", 500)


class Endpoint(_Group):
    """A primary and a replica behind one address, as a hosted Redis has them."""

    def __init__(self, folder):
        super().__init__(folder, secure=False)
        self.servers = [Node(folder / f"node-{number}") for number in range(2)]
        self._relay = Relay(self.servers[0].port)
        self.url = f"redis://{HOST}:{self._relay.port}"

    def primary_of(self, _key):
        return next(node for node in self.servers if node.port == self._relay.target)

    def is_whole(self):
        return self._replicas_follow(1)

    def point_at(self, node):
        self._relay.target = node.port

    def another_replica(self, folder):
        return Node(folder, [f"replicaof {HOST} {self._relay.target}"])

    def fail_over(self, key, *, gently=False):
        """`gently` leaves the old primary alive, and with its clients, as a replica."""
        until(self.is_whole, 90, "the replica to follow its primary")
        old, [new] = self.primary_of(key), self.replicas_of(key)
        if gently:
            old.ask("FAILOVER", "TO", HOST, new.port)
            until(lambda: new.is_primary, 90, "the replica to be promoted")
        else:
            old.kill()
            new.ask("REPLICAOF", "NO", "ONE")
        self.point_at(new)
        if not gently:
            old.start().ask("REPLICAOF", HOST, new.port)
        until(self.is_whole, 90, "the old primary to follow the new")

    def _start(self):
        self._relay.__enter__()
        primary, replica = (node.start() for node in self.servers)
        replica.ask("REPLICAOF", HOST, primary.port)

    def __exit__(self, *_):
        super().__exit__()
        self._relay.__exit__()


def _owners(node):
    return sorted(
        (first, last, owner[1]) for first, last, owner, *_ in node.ask("CLUSTER", "SLOTS")
    )


GROUPS = {"cluster": Cluster, "sentinel": Sentinel}
