"""Lists players' finished games and their standings, for a correction that has to look at others.

It goes on from where it was, so a run of corrections reads the logs and the record once.
"""

from operator import lt

from fivefold.engine import streams
from fivefold.features.boards.best_cards import finished_by
from fivefold.features.games import keys as game_keys
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Correction, Standing
from fivefold.features.moderation.counted import void_seats
from fivefold.features.moderation.standings import COUNTED
from fivefold.store.opening import Store

_NEVER = 10**13
_ARCHIVED = (
    "SELECT ended_at, id FROM seats JOIN games ON id = game WHERE player = ?"
    " AND status = 'finished' AND NOT (practice OR private)"
    " AND seats.log = ? AND seats.number <= ?"
)


class Played:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._games: dict[str, set[tuple[int, str]]] = {}
        self._positions = [0] * store.partitions
        self._corrected: dict[str, Correction] = {}
        self._record_position = 0

    async def read_up_to(self, players: set[str], positions: list[int], end: int) -> None:
        """Reads the partitions' logs up to `positions`, and the operators' record up to `end`."""
        store = self._store
        if not players:
            return
        async for _, action in record.walk(store, self._record_position, end):
            if action.correction:
                self._corrected[action.correction.game] = action.correction
        self._record_position = end
        if not players <= self._games.keys() or any(map(lt, positions, self._positions)):
            self._games, self._positions = {one: set() for one in players}, [0] * len(positions)
        for partition, after, until in zip(
            game_keys.PARTITIONS, self._positions, positions, strict=False
        ):
            if not after:
                after = min(until, await streams.archived_end(store, partition.log))
                for player, games in self._games.items() if after else ():
                    found = await store.archive.fetch(_ARCHIVED, player, partition.tag, after)
                    games.update((at, game) for at, game in found)
            async for entry in finished_by(store, set(self._games), partition.log, after, until):
                for player in self._games.keys() & entry.players:
                    self._games[player].add((entry.event.at, entry.game))
        self._positions = positions

    def by(self, player: str) -> list[tuple[int, str]]:
        """Each game with the time of its end, the oldest first. Damaged times are left out."""
        return sorted(game for game in self._games[player] if 0 <= game[0] < _NEVER)

    def standing(self, game: str) -> Standing:
        return self._corrected[game].after if game in self._corrected else COUNTED

    def is_void(self, game: str, player: str) -> bool:
        return game in self._corrected and (game, player) in void_seats([self._corrected[game]])
