"""Where projections are kept, and how they are read.

Each has a live generation of keys, with a checkpoint for each log. A rebuild fills another
generation beside it, and then switches over.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from fivefold.store.connection import Request
from fivefold.store.opening import Store
from fivefold.store.replies import text

Kind = Literal["zset", "hash", "set"]

GENERATIONS = "fivefold:{r}:generations"
PREFIX = "fivefold:{r}:g:"
FIRST_GENERATION = "0"
PATTERNS = (GENERATIONS, "fivefold:{r}:switching:*")
"""The keys that belong to no one projection."""

EVERYTHING = b"*"
"""The signal that a rebuild has switched generations."""


class Projection(NamedTuple):
    name: str
    families: Mapping[str, Kind]
    """The first words of its keys, and their types."""
    evicts: str = ""
    """A family of players' lists whose rows leave Redis once their log entries are archived.

    The hash `FAMILY_evicted` counts them for each player.
    """

    namespace: str = ""
    """It ends in a slash and begins its keys, so that its families may have others' names."""

    source: object = None
    """What its writer needs besides the logs."""

    def own(self, name: str) -> str:
        return f"{name}:{self.name}"

    @property
    def pause(self) -> str:
        """While this key exists, the live generation takes no writes."""
        return self.own("fivefold:{r}:switching")


class Generation:
    def __init__(self, projection: Projection, name: str) -> None:
        self.projection = projection
        self.name = name
        self.prefix = f"{PREFIX}{name}:"
        self.key_prefix = self.prefix + projection.namespace
        self.checkpoints = self.prefix + projection.own("checkpoints")

    def key(self, family: str, owner: str = "") -> str:
        return f"{self.key_prefix}{family}:{owner}" if owner else self.key_prefix + family

    def family_of(self, key: str) -> str:
        """Returns a key's family, or an empty string if the key is another projection's."""
        family = key.removeprefix(self.key_prefix).partition(":")[0]
        return family if family in self.projection.families else ""

    def checkpoint_read(self, logs: Sequence[str]) -> Request:
        """Returns the request whose reply `checkpoints_in` takes."""
        return ("HMGET", self.checkpoints, *logs)


def live_read(projection: Projection) -> Request:
    """Returns the request whose reply `live_in` takes."""
    return ("HGET", GENERATIONS, projection.own("live"))


def live_in(reply: bytes | None) -> str:
    return text(reply) if reply else FIRST_GENERATION


def checkpoints_in(reply: Sequence[bytes | None]) -> list[int]:
    return [int(one or 0) for one in reply]


async def read(
    store: Store, projection: Projection, requests: Callable[[Generation], Sequence[Request]]
) -> list[Any]:
    """Reads the live generation. It ends by checking that it is still live, and repeats if not."""
    while True:
        asked = last_live(store, projection)
        *replies, live = await store.connection.read(
            GENERATIONS, [*requests(asked), live_read(projection)]
        )
        if is_live(store, asked, live):
            return replies


def last_live(store: Store, projection: Projection) -> Generation:
    return Generation(projection, store.generations.get(projection.name, FIRST_GENERATION))


def is_live(store: Store, asked: Generation, reply: bytes | None) -> bool:
    store.generations[asked.projection.name] = live_in(reply)
    return asked.name == live_in(reply)


async def locate(
    store: Store, projection: Projection, logs: Sequence[str]
) -> tuple[Generation, dict[str, int]]:
    """The live generation, and how many entries of each log it has taken in."""
    [reply] = await read(store, projection, lambda live: [live.checkpoint_read(logs)])
    return last_live(store, projection), dict(zip(logs, checkpoints_in(reply), strict=True))


class Evicted(NamedTuple):
    """What has left a player's list, as of the read that this came with."""

    rows: int
    condition: str
    values: list[int]
    """With `condition`, it picks the archive's rows that are not in Redis too."""


def eviction_checkpoint(log: str) -> str:
    return f"evicted:{log}"


async def read_with_evicted(
    store: Store,
    projection: Projection,
    player: str,
    requests: Callable[[Generation], Sequence[Request]],
) -> tuple[list[Any], Evicted]:
    logs = range(store.partitions)
    names = [eviction_checkpoint(str(log)) for log in logs]

    def with_evicted(live: Generation) -> list[Request]:
        count = ("HGET", live.key(f"{projection.evicts}_evicted"), player)
        return [*requests(live), count, live.checkpoint_read(names)]

    *replies, rows, checkpoints = await read(store, projection, with_evicted)
    cases = " ".join(f"WHEN 'p{log}' THEN CAST(? AS BIGINT)" for log in logs)
    values = checkpoints_in(checkpoints)
    return replies, Evicted(int(rows or 0), f"number <= CASE log {cases} END", values)


def newest(key: str, before: str, limit: int) -> Request:
    """A page of a sorted set whose members sort as text."""
    return ("ZRANGE", key, f"({before}" if before else "+", "-", "BYLEX", "REV", "LIMIT", 0, limit)
