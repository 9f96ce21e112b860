"""Each partition's open solo games, so that a player's can be counted.

Those in Redis are listed as `player:game`. Of those that sleep, each player has only a count.
"""

from collections import Counter
from collections.abc import Sequence

from fivefold.batches import batched
from fivefold.engine.commit import Writes
from fivefold.features.games import keys
from fivefold.features.games.state import Game
from fivefold.runtime.tasks import all_of
from fivefold.store.connection import Request
from fivefold.store.opening import Store
from fivefold.store.reads import read_undamaged
from fivefold.store.replies import text

_PAGE = 5000
_PLAYERS_PER_READ = 500


def write(writes: Writes, game: Game) -> None:
    """Lists a solo game that has begun, or takes out one that has ended."""
    if len(game.players) == 1:
        member = f"{game.players[0]}:{game.id}"
        writes.members[keys.partition_of(game.id).solos, member] = None if game.ended else 0


async def count(store: Store, player: str) -> int:
    partitions = keys.PARTITIONS[: store.partitions]
    found = await all_of(_count_in(store, partition, [player]) for partition in partitions)
    return sum(counts[player] for counts in found)


async def count_all(store: Store) -> Counter[str]:
    """Counts the open solo games of every player who has one."""
    counts: Counter[str] = Counter()
    for partition in keys.PARTITIONS[: store.partitions]:
        for players in batched(await _players_in(store, partition), _PLAYERS_PER_READ):
            counts.update(await _count_in(store, partition, players))
    return +counts


async def _count_in(
    store: Store, partition: keys.GamePartition, players: Sequence[str]
) -> dict[str, int]:
    """At one moment, so that a game which falls asleep or wakes meanwhile counts once."""
    requests: list[Request] = []
    for player in players:
        requests.append(("ZLEXCOUNT", partition.solos, f"[{player}:", f"({player};"))
        requests.append(("HGET", partition.sleeping_solos(player), player))
    replies = await read_undamaged(store, requests, f"partition {partition.name}")
    return {
        player: int(awake) + int(asleep or 0)
        for player, (awake, asleep) in zip(players, batched(replies, 2), strict=True)
    }


async def _players_in(store: Store, partition: keys.GamePartition) -> set[str]:
    """The sleepers come before and after, since a game may wake or fall asleep in between."""
    players = await _sleepers_in(store, partition)
    after = b"-"
    while page := await store.connection.one(
        partition.solos, "ZRANGE", partition.solos, after, "+", "BYLEX", "LIMIT", 0, _PAGE
    ):
        players.update(text(member).partition(":")[0] for member in page)
        after = b"(" + page[-1]
    return players | await _sleepers_in(store, partition)


async def _sleepers_in(store: Store, partition: keys.GamePartition) -> set[str]:
    requests = [("HKEYS", key) for key in partition.buckets("asleep-solos")]
    found = await store.connection.read(partition.solos, requests)
    return {text(player) for players in found for player in players}
