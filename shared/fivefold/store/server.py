"""What the Redis servers say about themselves."""

import asyncio
from contextlib import suppress
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from fivefold.runtime.tasks import all_of
from fivefold.store import replicas
from fivefold.store.connection import Connection, Node, info_in, replicas_in
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.replies import fields_in

Durability = Literal["full", "replicas", "none"]
"""What keeps an acknowledged move: the disk, a replica, or nothing."""

DURABILITIES: tuple[Durability, ...] = get_args(Durability)
OLDEST_VERSION = (7, 0)
ARCHIVE_AT_ONCE = 0.6
"""The share of `maxmemory` past which ended games leave at once, and open ones sleep sooner."""
SHORT = 0.7
"""Past this share, what is in use cannot leave for the archive."""
NEARLY_FULL = 0.9

_SETTINGS = ("appendfsync", "aof-load-truncated", "no-appendfsync-on-rewrite")
_REPLICA_SECONDS = 0.5
_OTHER_DURABILITIES = (
    "For a managed service with a replica and no append-only file, give --durability replicas."
    " For a trial, give --durability none."
)


class Usage(Struct):
    """The memory of one primary."""

    used_memory: int
    max_memory: int

    @property
    def nearly_full(self) -> bool:
        return self.uses_over(NEARLY_FULL)

    @property
    def full(self) -> bool:
        return self.uses_over(1)

    def uses_over(self, share: float) -> bool:
        return 0 < self.max_memory * share < self.used_memory


class Server(Usage):
    """One primary. A setting that it will not tell is None."""

    address: str
    product: str
    version: str
    eviction: str | None
    append_only: bool | None
    append_fsync: str | None
    replicas: int
    is_replica: bool = False
    rewrite_failed: bool = False
    loads_truncated: bool = False
    skips_fsync_on_rewrite: bool = False
    replicas_missing: int = 0
    is_loading: bool = False

    def weaknesses(self, durability: Durability) -> list[str]:
        """The ways in which this server could lose an acknowledged move, as far as it tells."""
        found = {
            f"maxmemory-policy is {self.eviction}, so a full server may delete games:"
            " set maxmemory-policy noeviction": self.eviction not in (None, "noeviction")
        }
        if durability == "replicas":
            alone = not (self.replicas or self.replicas_missing)
            found["it has no replica, so a crash loses moves: add one"] = alone
        else:
            found |= {
                "appendonly is off, so a crash loses moves: set appendonly yes": (
                    self.append_only is False
                ),
                f"appendfsync is {self.append_fsync}, so a power cut may lose moves:"
                " set appendfsync always": self.append_fsync not in (None, "always"),
                "aof-load-truncated is yes, so half of a torn commit may take the place of a move:"
                " set aof-load-truncated no": self.loads_truncated,
                "no-appendfsync-on-rewrite is yes, so a power cut during a rewrite may lose moves:"
                " set no-appendfsync-on-rewrite no": self.skips_fsync_on_rewrite,
            }
        return [weakness for weakness, holds in found.items() if holds]

    def troubles(self) -> list[str]:
        """What is wrong with it just now."""
        refused = (
            "nearly full, so new games and players are refused"
            if self.nearly_full
            else f"over {SHORT:.0%} full, so the addresses that hold most may be refused"
        )
        found = {
            f"memory is {refused}: give it more (--max-memory, or maxmemory), or see who holds the"
            " open games with `fivefold games --holders`, and end those with"
            " `fivefold player erase PLAYER --yes`, which frees their room in about a minute": (
                self.uses_over(SHORT)
            ),
            "play waits for a missing replica: bring it back, or if it is gone for good and was not"
            f" promoted, run `{replicas.RETIRE}`": self.replicas_missing > 0,
            "it is a replica, so it takes no commands: name the primary": self.is_replica,
            "the last rewrite of the append-only file failed, so the file keeps growing and keeps"
            " erased accounts: see the server's log, then send it BGREWRITEAOF": (
                self.rewrite_failed
            ),
        }
        return [trouble for trouble, holds in found.items() if holds]

    def check_version(self) -> None:
        if tuple(map(int, self.version.split(".")[:2])) < OLDEST_VERSION:
            raise StoreError(
                f"The store at {self.address} is {self.product} {self.version}."
                " Fivefold needs Redis 7.0 or Valkey 7.2, or later. Upgrade the server."
            )


async def servers(connection: Connection) -> list[Server]:
    infos = await connection.ask_primaries("INFO")
    configs = await connection.ask_primaries("CONFIG", "GET", *_SETTINGS)
    return [_server(connection, node, info, configs.get(node)) for node, info in infos.items()]


async def usages(connection: Connection) -> list[Usage]:
    """Costs a fraction of what `servers` does, for those who keep asking."""
    infos = map(info_in, (await connection.ask_primaries("INFO", "memory")).values())
    return [Usage(int(one.get("used_memory", 0)), int(one.get("maxmemory", 0))) for one in infos]


async def replica_warnings(connection: Connection, durability: Durability) -> list[str]:
    """What would be wrong with each replica that can be reached, once it was promoted."""

    async def of_replica(node: Node) -> list[str]:
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_REPLICA_SECONDS):
                info = await connection.ask_node(node, "INFO")
                config = await connection.ask_node(node, "CONFIG", "GET", *_SETTINGS)
            server = _server(connection, node, info, config)
            # After a promotion it would have replicas.
            faults = replace(server, replicas=1).weaknesses(durability)
            return [f"the replica {server.address}: {fault}" for fault in faults]
        return []

    infos = map(info_in, (await connection.ask_primaries("INFO", "replication")).values())
    found = await all_of(of_replica(one.node) for info in infos for one in replicas_in(info))
    return [warning for some in found for warning in some]


def check_durability(found: list[Server], durability: Durability) -> None:
    if any(one.is_loading for one in found):
        raise StoreDown("The store is loading its data.")
    faults = [f"{one.address}: {fault}." for one in found for fault in one.weaknesses(durability)]
    if faults and durability != "none":
        raise StoreError(
            "\n".join(["This store could lose acknowledged moves.", *faults, _OTHER_DURABILITIES])
        )


def _server(connection: Connection, node: Node, text: object, config: object) -> Server:
    address = f"{node[0]}:{node[1]}" if node[1] else node[0]
    if not (info := info_in(text)):
        raise StoreError(f"The store at {address} refused INFO: {text}. Give its user +info.")
    words = [word.decode("latin-1") for word in config] if isinstance(config, list) else []
    settings = fields_in(words)
    quorum, confirming = connection.quorum_of(node), sum(one.confirms for one in replicas_in(info))
    is_loading = info.get("loading") == "1"
    return Server(
        address=address,
        product="Valkey" if "valkey_version" in info else "Redis",
        version=info.get("valkey_version") or info["redis_version"],
        used_memory=int(info.get("used_memory", 0)),
        max_memory=int(info.get("maxmemory", 0)),
        eviction=info.get("maxmemory_policy"),
        # While Redis reads its append-only file, it says that it has none.
        append_only=None
        if is_loading
        else {"1": True, "0": False}.get(info.get("aof_enabled", "")),
        append_fsync=settings.get("appendfsync"),
        replicas=int(info.get("connected_slaves", 0)),
        is_replica=info.get("role", "master") != "master",
        rewrite_failed=info.get("aof_last_bgrewrite_status", "ok") != "ok",
        loads_truncated=settings.get("aof-load-truncated") == "yes",
        skips_fsync_on_rewrite=settings.get("no-appendfsync-on-rewrite") == "yes",
        replicas_missing=max(0, quorum.replicas - confirming) if quorum.short else 0,
        is_loading=is_loading,
    )
