"""What the Redis servers say about themselves."""

from msgspec import Struct

from fivefold.store.errors import StoreError
from fivefold.store.link import Link

OLDEST_VERSION = (7, 0)
NEARLY_FULL = 0.9

_SETTINGS = ("appendfsync", "aof-load-truncated", "no-appendfsync-on-rewrite")


class Server(Struct):
    """One primary. A setting that it will not tell is None."""

    address: str
    product: str
    version: str
    used_memory: int
    max_memory: int
    eviction: str | None
    append_only: bool
    append_fsync: str | None
    replicas: int
    is_replica: bool = False
    rewrite_failed: bool = False
    loads_truncated: bool = False
    skips_fsync_on_rewrite: bool = False

    @property
    def nearly_full(self) -> bool:
        return self.uses_over(NEARLY_FULL)

    @property
    def full(self) -> bool:
        return self.uses_over(1)

    def uses_over(self, share: float) -> bool:
        return 0 < self.max_memory * share < self.used_memory

    def weaknesses(self) -> list[str]:
        """The ways in which this server could lose an acknowledged move."""
        found = []
        if not self.append_only:
            found.append("appendonly is off, so a crash loses moves: set appendonly yes")
        if self.append_fsync != "always":
            found.append(
                f"appendfsync is {self.append_fsync or 'hidden'}, so a power cut may lose"
                " acknowledged moves: set appendfsync always"
            )
        if self.eviction != "noeviction":
            found.append(
                f"maxmemory-policy is {self.eviction or 'hidden'}, so a full server may delete"
                " games: set maxmemory-policy noeviction"
            )
        if self.append_only and self.loads_truncated:
            found.append(
                "aof-load-truncated is yes, so half of a torn commit may be applied after a crash:"
                " set aof-load-truncated no"
            )
        if self.append_only and self.skips_fsync_on_rewrite:
            found.append(
                "no-appendfsync-on-rewrite is yes, so a power cut during a rewrite may lose"
                " acknowledged moves: set no-appendfsync-on-rewrite no"
            )
        return found

    def troubles(self) -> list[str]:
        """What is wrong with it just now."""
        found = {
            "memory is nearly full": self.nearly_full,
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


async def servers(link: Link) -> list[Server]:
    infos = await link.ask_primaries("INFO")
    configs = await link.ask_primaries("CONFIG", "GET", *_SETTINGS)
    return [_server(address, info, configs.get(address)) for address, info in infos.items()]


def _server(address: str, text: object, config: object) -> Server:
    if not isinstance(text, bytes):
        raise StoreError(f"The store at {address} refused INFO: {text}. Give its user +info.")
    words = [word.decode(errors="replace") for word in config] if isinstance(config, list) else []
    settings = dict(zip(words[::2], words[1::2], strict=True))
    info = dict(line.partition(":")[::2] for line in text.decode(errors="replace").splitlines())
    return Server(
        address,
        "Valkey" if "valkey_version" in info else "Redis",
        info.get("valkey_version") or info["redis_version"],
        int(info.get("used_memory", 0)),
        int(info.get("maxmemory", 0)),
        info.get("maxmemory_policy"),
        info.get("aof_enabled") == "1",
        settings.get("appendfsync"),
        int(info.get("connected_slaves", 0)),
        is_replica=info.get("role", "master") != "master",
        rewrite_failed=info.get("aof_last_bgrewrite_status", "ok") != "ok",
        loads_truncated=settings.get("aof-load-truncated") == "yes",
        skips_fsync_on_rewrite=settings.get("no-appendfsync-on-rewrite") == "yes",
    )
