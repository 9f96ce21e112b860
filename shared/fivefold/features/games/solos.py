"""Each partition's open solo games, so that a player's can be counted.

Those in Redis are listed as `player:game`. Of those that sleep, each player has only a count.
"""

from collections import Counter

from fivefold.engine.commit import Writes
from fivefold.features.games import keys
from fivefold.features.games.state import Game
from fivefold.runtime.tasks import all_of
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.reads import read_atomically
from fivefold.store.replies import fields_in, text

_PAGE = 5000


def write(writes: Writes, game: Game) -> None:
    """Lists a solo game that has begun, or takes out one that has ended."""
    if len(game.players) == 1:
        member = f"{game.players[0]}:{game.id}"
        writes.members[keys.partition_of(game.id).solos, member] = None if game.ended else 0


async def count(store: Store, player: str) -> int:
    partitions = keys.PARTITIONS[: store.partitions]
    return sum(await all_of(_count_in(store, partition, player) for partition in partitions))


async def _count_in(store: Store, partition: keys.GamePartition, player: str) -> int:
    requests: list[Request] = [
        ("ZLEXCOUNT", partition.solos, f"[{player}:", f"({player};"),
        ("HGET", partition.sleeping_solos(player), player),
    ]
    awake, asleep = replies = await read_atomically(store, requests)
    if any(isinstance(reply, Exception) for reply in replies):
        raise Damaged(f"A key of partition {partition.name} has the wrong type. Restore a backup.")
    return int(awake) + int(asleep or 0)


async def count_all(store: Store) -> Counter[str]:
    """Counts the open solo games of every player who has one."""
    counts: Counter[str] = Counter()
    for partition in keys.PARTITIONS[: store.partitions]:
        after = b"-"
        while page := await store.connection.one(
            partition.solos, "ZRANGE", partition.solos, after, "+", "BYLEX", "LIMIT", 0, _PAGE
        ):
            counts.update(member.decode().partition(":")[0] for member in page)
            after = b"(" + page[-1]
        for key in partition.buckets("asleep-solos"):
            asleep = fields_in(await store.connection.one(key, "HGETALL", key))
            counts.update({text(player): int(games) for player, games in asleep.items()})
    return counts
