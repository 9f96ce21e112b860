"""The projections that the logs give, worked out without the store's script."""

from collections.abc import Mapping

from fivefold.engine.projections import Generation, Kind
from fivefold.engine.subscription import Log
from fivefold.features.boards.rows import Tally, TallyRow
from fivefold.features.changes import Changes, Row, rival_row
from fivefold.store.opening import Store
from fivefold_ops.audit.items import Items

PRESENT = "0"
"""The value of a set's member, and the score of every member of a sorted set."""


class Expected(Changes):
    """Takes the changes that the ranking service would write, and keeps their result."""

    def __init__(self, generation: Generation, time_zone: str) -> None:
        super().__init__(generation, time_zone)
        self.items = Items()
        self.get, self._set = self.items.get, self.items.set
        self._offered: set[str] = set()
        self.positions: dict[Log, int] = {}

    def close(self) -> None:
        self.items.close()

    def kind_of(self, key: str) -> Kind:
        return self.generation.projection.families[self.generation.family_of(key)]

    async def read_fields(self, store: Store, wanted: list[tuple[str, str]]) -> list[str | None]:
        return [self.get(*one) for one in wanted]

    async def read_boards(self, store: Store) -> None:
        """Reads nothing, since the expected boards are all here."""

    async def read_checkpoints(
        self, store: Store, logs: list[Log], needed: Mapping[Log, int]
    ) -> list[int]:
        return [self.positions[log] for log in logs]

    def add(self, key: str, member: str) -> None:
        self._set(key, member, PRESENT)

    def remove(self, key: str, member: str) -> None:
        self._set(key, member, None)

    def count(self, key: str, field: str, amount: int = 1) -> None:
        self._set(key, field, str(int(self.get(key, field) or 0) + amount))

    def raise_to(self, key: str, field: str, value: int) -> None:
        if int(self.get(key, field) or -1) < value:
            self._set(key, field, str(value))

    def put(self, key: str, field: str, value: int | str | None) -> None:
        self._set(key, field, None if value is None else str(value))

    def add_up(self, board: str, row: Row) -> None:
        assert isinstance(row, TallyRow)
        old = self.get(self.key("best", board), row.player)
        self.replace_row(board, row.player, TallyRow.read(old.encode()).plus(row) if old else row)

    def tally(self, board: str, row: Row, combine: str, at_least: int) -> None:
        assert isinstance(row, TallyRow)
        old = self.get(key := self.key("tally", board), row.player)
        tally = Tally.read(old).plus(row, combine) if old else Tally(1, row)
        self._set(key, row.player, str(tally))
        self.list_board(board)
        self.replace_row(board, row.player, tally.shown(combine, at_least))

    def list_board(self, board: str) -> None:
        if board not in self._offered:
            self._offered.add(board)
            self.add(self.key("boards"), board)

    def replace_row(self, board: str, player: str, row: Row | None) -> None:
        self.remove(self.key("board", board), self.get(self.key("best", board), player) or "")
        self.remove(self.key("best", board), player)
        if row:
            self.offer(board, row)

    def offer(self, board: str, row: Row) -> None:
        best, new = self.key("best", board), str(row)
        old = self.get(best, row.player)
        if old is None or new < old:
            self.remove(self.key("board", board), old or "")
            self._set(best, row.player, new)
            self.list_board(board)
            if not self.get(self.key("hidden"), row.player):
                self.add(self.key("board", board), new)

    def hide(self, player: str, hidden: bool) -> None:
        if hidden == bool(self.get(self.key("hidden"), player)):
            return
        (self.add if hidden else self.remove)(self.key("hidden"), player)
        for board in self._offered:
            if row := self.get(self.key("best", board), player):
                (self.remove if hidden else self.add)(self.key("board", board), row)

    def _list_rival(self, rivals: str, ranked: str, results: str, rival: str, added: int) -> None:
        counts = (self.get(results, f"{rival}:{one}") for one in ("win", "tie", "loss"))
        games = sum(int(count or 0) for count in counts)
        self.remove(ranked, rival_row(rival, games - added))
        change = self.add if games else self.remove
        change(rivals, rival)
        change(ranked, rival_row(rival, games))
