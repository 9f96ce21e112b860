"""Players' best cards, looked up in history. A void needs them, since projections keep only one."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress

import msgspec

from fivefold import times
from fivefold.engine import streams
from fivefold.engine.subscription import Log
from fivefold.features.boards.rows import BoardRow
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.imports import history as imports
from fivefold.features.imports.history import Imported
from fivefold.store.opening import Store

Wanted = tuple[str, str, str]
"""A player, a rule set and a period."""

_ARCHIVED = (
    "SELECT total, ended_at, id FROM seats JOIN games ON id = game"
    " WHERE player = ? AND full_card AND NOT (practice OR private) AND rules = ?"
    " AND ended_at >= ? AND ended_at < ? AND seats.number <= CASE seats.log {cases} END"
    " ORDER BY total DESC, ended_at, id LIMIT ?"
)


def card_logs(store: Store) -> list[Log]:
    """The logs that have cards: those of the partitions, and last that of imported results."""
    return [*history.logs(store), imports.LOG]


def ranked_rows(entry: LogEntry | Imported) -> Iterator[BoardRow]:
    """The full cards of a finished game, or the one of an imported result."""
    if isinstance(entry, Imported):
        yield BoardRow(entry.total, entry.finished_at, entry.id, entry.player)
    elif isinstance(event := entry.event, GameFinished) and entry.is_ranked:
        for player, seat in zip(entry.players, event.seats, strict=True):
            if seat.full_card:
                yield BoardRow(seat.total, event.at, entry.game, player)


def cards_in(entry: LogEntry | Imported, time_zone: str) -> Iterator[tuple[Wanted, BoardRow]]:
    """Each of those, for its month and for all time."""
    for row in ranked_rows(entry):
        for period in (times.month_of(row.at, time_zone), times.ALL_TIME):
            yield (row.player, entry.rules, period), row


async def finished_by(
    store: Store, players: set[str], log: str, after: int, until: int
) -> AsyncIterator[LogEntry]:
    """The ends of these players' ranked games in a stretch of a partition's log."""
    async for page in streams.walk(store, log, after, until):
        for _, fields in page:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entry = history.decode_log_entry(fields[1])
                if counts(entry) and not players.isdisjoint(entry.players):
                    yield entry


def counts(entry: LogEntry) -> bool:
    return isinstance(entry.event, GameFinished) and entry.is_ranked


class BestCards:
    def __init__(self, store: Store, wanted: Iterable[Wanted], void: set[tuple[str, str]]) -> None:
        self.best: dict[Wanted, BoardRow | None] = dict.fromkeys(wanted)
        self._store = store
        self._void = void
        self._positions: list[int] = []
        self._imported = 0

    async def read_up_to(self, positions: list[int]) -> None:
        """Reads the `card_logs` up to `positions`, from where the last call stopped."""
        if self.best:
            await self._read_games(positions[:-1])
            await self._read_imported(positions[-1])

    async def _read_imported(self, until: int) -> None:
        for player in {player for player, _, _ in self.best}:
            for one in await imports.of_player(self._store, player, self._imported, until):
                self._take(one)
        self._imported = until

    async def _read_games(self, positions: list[int]) -> None:
        store, partitions = self._store, game_keys.PARTITIONS[: len(positions)]
        if not self._positions:
            archived = [
                await streams.archived_end(store, partition.log) for partition in partitions
            ]
            self._positions = list(map(min, archived, positions))
            for wanted in self.best if any(self._positions) else ():
                await self._read_archived(wanted)
        players = {player for player, _, _ in self.best}
        for partition, after, until in zip(partitions, self._positions, positions, strict=True):
            async for entry in finished_by(store, players, partition.log, after, until):
                self._take(entry)
        self._positions = positions

    def _take(self, entry: LogEntry | Imported) -> None:
        with suppress(ValueError, OverflowError):
            for wanted, row in cards_in(entry, self._store.time_zone):
                self._offer(wanted, row)

    async def _read_archived(self, wanted: Wanted) -> None:
        player, rules, period = wanted
        span = (
            (0, 10**13)
            if period == times.ALL_TIME
            else times.month_span(period, self._store.time_zone)
        )
        cases = " ".join(f"WHEN 'p{n}' THEN CAST(? AS BIGINT)" for n in range(len(self._positions)))
        voided = sum(player == whose for _, whose in self._void)
        values = (player, rules, *span, *self._positions, voided + 1)
        for total, at, game in await self._store.archive.fetch(
            _ARCHIVED.format(cases=cases), *values
        ):
            self._offer(wanted, BoardRow(total, at, game, player))

    def _offer(self, wanted: Wanted, row: BoardRow) -> None:
        if wanted in self.best and (row.game, row.player) not in self._void:
            self.best[wanted] = min(self.best[wanted] or row, row, key=str)
