"""The games that a worker has in memory. It is only a cache of the fold."""

from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field

from fivefold import ids
from fivefold.games import history
from fivefold.games.state import Game, fold
from fivefold.store import keys
from fivefold.store.errors import Damaged
from fivefold.store.link import Request
from fivefold.store.opening import Store


@dataclass(slots=True)
class Table:
    game: Game
    stream: str
    seed: bytes = b""
    handled: dict[bytes, tuple[bytes, int]] = field(default_factory=dict)
    """By key hash: the command's whole mark, and the version that it led to."""
    no_op_keys: int = 0
    """How many of `handled` wrote no event."""
    damage: str = ""


class Tables:
    def __init__(self, store: Store, partition: int, capacity: int) -> None:
        self.by_game: OrderedDict[str, Table] = OrderedDict()
        self._store = store
        self._home = keys.PARTITIONS[partition]
        self._capacity = capacity

    async def load(self, games: Collection[str]) -> None:
        requests: list[Request] = []
        for game in games:
            requests += [
                ("XRANGE", keys.game(game), "-", "+"),
                ("HGET", self._home.seeds, game),
                ("HGETALL", keys.no_op_keys(game)),
            ]
        replies = iter(await self._store.link.read(self._home.seeds, requests, keep_errors=True))
        for game, entries, seed, idle in zip(games, replies, replies, replies, strict=True):
            try:
                table = _table(fold(game, history.decode_events(game, entries)), seed, idle)
            except (Damaged, LookupError, TypeError, ValueError) as error:
                table = Table(Game(game), keys.game(game), damage=str(error))
            self.by_game[game] = table

    def tidy(self, touched: Collection[str]) -> None:
        """Keeps the running games that moved most recently."""
        for game in touched:
            table = self.by_game[game]
            if table.game.ended or not table.game.history:
                del self.by_game[game]
            else:
                self.by_game.move_to_end(game)
        while len(self.by_game) > self._capacity:
            self.by_game.popitem(last=False)


def _table(game: Game, seed: bytes | None, idle: list[bytes]) -> Table:
    if game.history and not game.ended and not isinstance(seed, bytes):
        raise Damaged(f"Game {game.id} has lost its seed.")
    table = Table(game, keys.game(game.id), seed or b"", no_op_keys=len(idle) // 2)
    mark = b""
    for version, event in enumerate(game.history, 1):
        mark = event.idempotency_hash or mark
        table.handled[mark[: ids.KEY_HASH_BYTES]] = (mark, version)
    for mark, reached in zip(idle[::2], idle[1::2], strict=True):
        table.handled[mark[: ids.KEY_HASH_BYTES]] = (mark, int(reached))
    return table
