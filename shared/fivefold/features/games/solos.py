"""Each partition's open solo games, as `player:game`, so that a player's can be counted."""

from collections import Counter

from fivefold.engine.commit import Writes
from fivefold.features.games import keys
from fivefold.features.games.state import Game
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

_PAGE = 5000


def write(writes: Writes, game: Game) -> None:
    """Lists a solo game that has begun, or takes out one that has ended."""
    if len(game.players) == 1:
        member = f"{game.players[0]}:{game.id}"
        writes.members[keys.partition_of(game.id).solos, member] = None if game.ended else 0


async def count(store: Store, player: str) -> int:
    return sum(
        await all_of(
            store.connection.one(
                partition.solos, "ZLEXCOUNT", partition.solos, f"[{player}:", f"({player};"
            )
            for partition in keys.PARTITIONS[: store.partitions]
        )
    )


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
    return counts
