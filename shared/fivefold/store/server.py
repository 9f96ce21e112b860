"""What the Redis servers say about themselves."""

from msgspec import Struct

from fivefold.store.errors import StoreError
from fivefold.store.link import Link

OLDEST_VERSION = (7, 0)
NEARLY_FULL = 0.9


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

    @property
    def nearly_full(self) -> bool:
        return 0 < self.max_memory * NEARLY_FULL < self.used_memory

    @property
    def full(self) -> bool:
        return 0 < self.max_memory < self.used_memory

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
        return found

    def check_version(self) -> None:
        if tuple(map(int, self.version.split(".")[:2])) < OLDEST_VERSION:
            raise StoreError(
                f"The store at {self.address} is {self.product} {self.version}."
                " Fivefold needs Redis 7.0 or Valkey 7.2, or later. Upgrade the server."
            )


async def servers(link: Link) -> list[Server]:
    infos = await link.ask_primaries("INFO")
    fsyncs = await link.ask_primaries("CONFIG", "GET", "appendfsync")
    return [_server(address, info, fsyncs.get(address)) for address, info in infos.items()]


def _server(address: str, text: object, fsync: object) -> Server:
    if not isinstance(text, bytes):
        raise StoreError(f"The store at {address} refused INFO: {text}")
    info = dict(line.partition(":")[::2] for line in text.decode(errors="replace").splitlines())
    return Server(
        address,
        "Valkey" if "valkey_version" in info else "Redis",
        info.get("valkey_version") or info["redis_version"],
        int(info.get("used_memory", 0)),
        int(info.get("maxmemory", 0)),
        info.get("maxmemory_policy"),
        info.get("aof_enabled") == "1",
        fsync[1].decode() if isinstance(fsync, list) and fsync else None,
        int(info.get("connected_slaves", 0)),
    )
