"""The keys of games. A game's id names its partition."""

from functools import lru_cache

from fivefold import ids
from fivefold.engine.partition import Partition

MOVES_CHANNEL = "fivefold:moves"
CLOCKS_CHANNEL = "fivefold:clocks"
"""Names a partition in which a clock has been set."""
RESULTS_CHANNEL = "fivefold:results"
"""A signal on it is the log entry that ends a ranked game."""
ANY_GAME = "fivefold:{p*}:game:*"


class GamePartition(Partition):
    def __init__(self, number: int) -> None:
        super().__init__(str(number), f"p{number}", "game")
        self.seeds = self.key("seeds")
        self.challenges = self.key("challenges")
        self.solos = self.key("solos")
        self.uptime = self.key("uptime")
        self.turns = self.key("turns")
        self.sealing = self.key("sealing")

    def sleeping_solos(self, player: str) -> str:
        return self.bucket("asleep-solos", player)

    def rematching(self, game: str) -> str:
        return self.key(f"rematching:{game}")


PARTITIONS = tuple(GamePartition(number) for number in range(ids.MAX_PARTITIONS))


@lru_cache(8192)
def partition_of(game: str) -> GamePartition:
    return PARTITIONS[ids.partition_of(game)]


def stream(game: str) -> str:
    return partition_of(game).stream(game)


def no_op_keys(game: str) -> str:
    return partition_of(game).no_op_keys(game)


def game_in(key: str) -> str:
    return key.partition(":game:")[2]
