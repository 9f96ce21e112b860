"""Each partition's open solo games, as `player:game`, so that a player's can be counted."""

from fivefold.eventstore.commit import Writes
from fivefold.games import keys
from fivefold.games.state import Game
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store


def record(writes: Writes, game: Game) -> None:
    """Lists a solo game that has begun, or takes out one that has ended."""
    if len(game.players) == 1:
        member = f"{game.players[0]}:{game.id}"
        writes.members[keys.home_of(game.id).solos, member] = None if game.ended else 0


async def count(store: Store, player: str) -> int:
    return sum(
        await all_of(
            store.link.one(home.solos, "ZLEXCOUNT", home.solos, f"[{player}:", f"({player};")
            for home in keys.PARTITIONS[: store.partitions]
        )
    )
