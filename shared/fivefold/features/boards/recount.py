"""What corrections do to a named board.

It replays the corrected games, takes their old scores off the rows and adds the new ones. Only a
row that names one of those games needs others, which are replayed until one takes its place.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from functools import reduce
from itertools import islice

from fivefold.features.boards.played import Played
from fivefold.features.boards.rows import SUMMED, Tally, TallyRow
from fivefold.features.boards.scoring import boards_at, is_tallied, read_games, rows_of
from fivefold.features.changes import Changes
from fivefold.features.moderation.actions import Correction
from fivefold.plugins import Board
from fivefold.store.opening import Store

RowKey = tuple[str, str]
"""A board with its period, and a player."""

_LONGEST_READ = 20


class Recount:
    def __init__(
        self,
        store: Store,
        board: Board,
        held: Changes,
        corrections: Sequence[Correction],
        end: int,
        played: Played,
    ) -> None:
        self.best: dict[RowKey, TallyRow | None] = {}
        self._store = store
        self._board = board
        self._held = held
        self._is_sum = board.combine in SUMMED
        self._scores: dict[RowKey, int] = {}
        counted = [one for one in corrections if one.is_ranked]
        self._before = {one.game: one.before for one in reversed(counted)}
        self._after = {one.game: one.after for one in counted}
        self._removed = defaultdict[RowKey, list[TallyRow]](list)
        self._added = defaultdict[RowKey, list[TallyRow]](list)
        self._end = end
        self._played = played
        self._replayed: dict[str, list[tuple[str, TallyRow]]] = {}

    async def read_up_to(self, positions: list[int]) -> None:
        """Reads the partitions' logs up to `positions`, from where the last call stopped."""
        positions = positions[: self._store.partitions]
        await self._replay_corrected()
        touched = list(self._removed.keys() | self._added.keys())
        old = await self._read_held(touched)
        lost = {
            row_key
            for row_key, row in old.items()
            if any(gone.game == row.game for gone in self._removed[row_key])
        }
        await self._played.read_up_to({player for _, player in lost}, positions, self._end)
        for row_key in touched:
            holder = (
                await self._successor(row_key, old[row_key])
                if row_key in lost
                else old.get(row_key)
            )
            self.best[row_key] = self._row(row_key, old.get(row_key), holder)

    def project(self, changes: Changes) -> None:
        for (name, player), row in self.best.items():
            if is_tallied(self._board):
                row = self._project_tally((name, player), row, changes)
            changes.replace_row(name, player, row)

    def _project_tally(
        self, row_key: RowKey, row: TallyRow | None, changes: Changes
    ) -> TallyRow | None:
        """Stores the player's tally, and returns the row that it shows."""
        name, player = row_key
        gained = len(self._added[row_key]) - len(self._removed[row_key])
        tally = Tally(self._scores.get(row_key, 0) + gained, row) if row else None
        changes.put(changes.key("tally", name), player, str(tally) if tally else None)
        changes.list_board(name)
        return tally.shown(self._board.combine, self._board.at_least) if tally else None

    async def _read_held(self, touched: list[RowKey]) -> dict[RowKey, TallyRow]:
        """Reads each player's sum or best score, as the projection has it."""
        family = "tally" if is_tallied(self._board) else "best"
        fields = [(self._held.key(family, name), player) for name, player in touched]
        found = zip(touched, await self._held.read_fields(self._store, fields), strict=True)
        if family == "best":
            return {row_key: TallyRow.read(row.encode()) for row_key, row in found if row}
        tallies = {row_key: Tally.read(text) for row_key, text in found if text}
        self._scores = {row_key: tally.scores for row_key, tally in tallies.items()}
        return {row_key: tally.row for row_key, tally in tallies.items()}

    async def _replay_corrected(self) -> None:
        store, board = self._store, self._board
        async for game in read_games(store, list(self._before)):
            before = set(await rows_of(store, board, game, self._before[game.state.id]))
            after = set(await rows_of(store, board, game, self._after[game.state.id]))
            for rows, changed in ((self._removed, before - after), (self._added, after - before)):
                for name, row in changed:
                    rows[name, row.player].append(row)
        self._before.clear()

    async def _successor(self, row_key: RowKey, old: TallyRow) -> TallyRow | None:
        """A sum is dated by its latest game. A maximum is its best, and the earliest of equals."""
        best = None
        async for row in self._rows_in(row_key, old.at):
            best = min(best or row, row, key=str)
            if self._is_sum or row.score >= old.score:
                break
        return best

    async def _rows_in(self, row_key: RowKey, at: int) -> AsyncIterator[TallyRow]:
        """Replays the player's games of the period around `at`, as their rows are asked for."""
        store, board, (name, player) = self._store, self._board, row_key
        kind, played = boards_at(board, at, store.time_zone).index(name), self._played.by(player)

        def board_of(game: tuple[int, str]) -> str:
            return boards_at(board, game[0], store.time_zone)[kind]

        inside = played[
            bisect_left(played, name, key=board_of) : bisect_right(played, name, key=board_of)
        ]
        games = (game for _, game in (reversed(inside) if self._is_sum else inside))
        counted, most = (game for game in games if not self._played.is_void(game, player)), 1
        while some := list(islice(counted, most)):
            async for game in read_games(store, [one for one in some if one not in self._replayed]):
                standing = self._played.standing(game.state.id)
                self._replayed[game.state.id] = await rows_of(store, board, game, standing)
            for found, row in (one for game in some for one in self._replayed.get(game, ())):
                if (found, row.player) == row_key:
                    yield row
            most = min(2 * most, _LONGEST_READ)

    def _row(
        self, row_key: RowKey, old: TallyRow | None, holder: TallyRow | None
    ) -> TallyRow | None:
        added = self._added[row_key]
        if not (rows := [*added, holder] if holder else added):
            return None
        if not self._is_sum:
            return min(rows, key=str)
        kept = (old.score if old else 0) - sum(row.score for row in self._removed[row_key])
        dated = max(rows, key=lambda row: row[1:])
        return reduce(TallyRow.plus, added, dated._replace(score=kept))
