"""Best-card boards as they stood, by the voids and bans of today.

A card can only ever have been a player's row if they had no better one before it. Those few are
read once for each board and then kept up with the logs, so any moment costs one pass over them.
Every loop pauses after about a millisecond, so that a gateway can put commands first.
"""

import asyncio
from bisect import bisect_left, insort
from collections import OrderedDict, defaultdict

import msgspec

from fivefold import ids, times
from fivefold.engine import projections, streams
from fivefold.engine.subscription import Log
from fivefold.features.boards.best_cards import card_logs, ranked_rows
from fivefold.features.boards.rows import (
    BOARDS,
    BoardPage,
    BoardRow,
    Position,
    board_names,
    ranks_at,
)
from fivefold.features.games import history
from fivefold.features.imports.history import Imported
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Correction
from fivefold.features.moderation.counted import moved_cards
from fivefold.features.players import accounts
from fivefold.runtime.tasks import all_of
from fivefold.store.opening import Store

_Card = tuple[int, int, str, str]
"""A `BoardRow` as a plain tuple, which the garbage collector need not look at."""

_CARDS_KEPT = 300_000
_BOARDS_KEPT = 64
_CARDS_PER_READ = 500
_ENTRIES_PER_READ = 400
_CARDS_PER_STEP = 1000
_MOST_BEHIND = 20_000
"""Past this many archived log entries, reading the archive's index again costs less."""
_NEVER = 10**13

ARCHIVED = (
    "SELECT total, ended_at, game, player FROM card_index"
    " WHERE rules = ? AND (ended_at, game, player) > (?, ?, ?) AND ended_at < ?"
    f" ORDER BY ended_at, game, player LIMIT {_CARDS_PER_READ}"
)


class PastBoards:
    """Keeps the boards that were last asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._boards: OrderedDict[str, _Climbs] = OrderedDict()
        self._hidden: set[str] = set()
        self._hidden_as_of: object = None

    async def page(
        self, rules: str, period: str, at: int, limit: int, position: Position
    ) -> BoardPage[BoardRow]:
        """A page of the board of the games that had finished by `at`."""
        store, name = self._store, f"{rules}/{period}"
        if name not in await board_names(store):
            return BoardPage(0, [], [])
        board = self._boards.setdefault(name, _Climbs(store, rules, period))
        self._boards.move_to_end(name)
        async with board.lock:
            await board.catch_up()
            cards, ranks = await board.ranking(at, await self._read_hidden())
        while len(self._boards) > _BOARDS_KEPT or (
            len(self._boards) > 1 and sum(one.size for one in self._boards.values()) > _CARDS_KEPT
        ):
            self._boards.popitem(last=False)
        wanted = ranks_at(cards, ranks, limit, position, text=_text)
        return BoardPage(len(cards), wanted, [BoardRow(*cards[rank - 1]) for rank in wanted])

    async def _read_hidden(self) -> set[str]:
        """The banned and erased players, as the live boards have them."""
        store = self._store
        while True:
            live, checkpoints = await projections.locate(store, BOARDS, [accounts.LOG.name])
            if self._hidden_as_of == (live.name, checkpoints):
                return self._hidden
            key, hidden, cursor = live.key("hidden"), set[str](), None
            while cursor != b"0":
                scan = ("SSCAN", key, cursor or 0, "COUNT", _CARDS_PER_READ)
                cursor, some = await store.connection.one(key, *scan)
                hidden.update(map(bytes.decode, some))
            # A rebuild may have deleted the set meanwhile.
            if (await projections.locate(store, BOARDS, [accounts.LOG.name]))[0].name == live.name:
                self._hidden, self._hidden_as_of = hidden, (live.name, checkpoints)
                return hidden


class _Climbs:
    """The cards with which players may have improved their row on one board."""

    def __init__(self, store: Store, rules: str, period: str) -> None:
        self.lock = asyncio.Lock()
        self._store = store
        self._rules = rules
        is_month = period != times.ALL_TIME
        self._span = range(*times.month_span(period, store.time_zone) if is_month else (0, _NEVER))
        self._void: set[tuple[str, str]] = set()
        self._record_position = 0
        self._clear()

    def _clear(self) -> None:
        self.size = 0
        self._by_score: defaultdict[int, list[_Card]] = defaultdict(list)
        self._best: dict[str, _Card] = {}
        self._positions: list[int] = []

    async def catch_up(self) -> None:
        store, logs = self._store, card_logs(self._store)
        if (record_end := await record.end(store)) < self._record_position:
            # A failover has lost the record's end.
            self._void, self._record_position = set(), 0
            self._clear()
        async for number, action in record.walk(store, self._record_position, record_end):
            if action.correction:
                self._correct(action.correction)
            self._record_position = number
        # Before the index is read, since an entry is in it before it leaves Redis.
        archived = await all_of(streams.archived_end(store, log.stream) for log in logs)
        behind = (end - at for end, at in zip(archived, self._positions, strict=False) if end > at)
        if not self._positions or sum(behind) > _MOST_BEHIND:
            self._clear()
            if any(archived):
                await self._read_archived()
            self._positions = list(archived)
        for number, log in enumerate(logs):
            await self._read_log(number, log)

    async def ranking(self, at: int, hidden: set[str]) -> tuple[list[_Card], dict[str, int]]:
        """The rows at a time, and each player's rank."""
        rows: list[_Card] = []
        ranks: dict[str, int] = {}
        passed = 0
        for score in sorted(self._by_score, reverse=True):
            cards = self._by_score[score]
            for card in cards[: bisect_left(cards, (score, at + 1))]:
                if (player := card[3]) not in ranks and player not in hidden:
                    rows.append(card)
                    ranks[player] = len(rows)
                if not (passed := passed + 1) % _CARDS_PER_STEP:
                    await asyncio.sleep(0)
        return rows, ranks

    def _correct(self, one: Correction) -> None:
        if one.rules != self._rules or one.finished_at not in self._span:
            return
        for player, total, counts in moved_cards(one):
            card = (total, one.finished_at, one.game, player)
            if counts:
                self._void.discard((one.game, player))
                self._offer(card)
            else:
                self._void.add((one.game, player))
                if card in self._by_score[total]:
                    # The cards that it outdid were not kept.
                    self._clear()

    async def _read_archived(self) -> None:
        last: tuple[object, ...] = (self._span.start, "", "")
        while rows := await self._store.archive.fetch(
            ARCHIVED, self._rules, *last, self._span.stop
        ):
            for card in rows:
                self._offer(card)
            last = rows[-1][1:]

    async def _read_log(self, number: int, log: Log) -> None:
        while True:
            after = self._positions[number]
            page = await streams.read(self._store, log.stream, after, _ENTRIES_PER_READ)
            for _, fields in page:
                try:
                    self._take(log.decode(fields[1]))
                except (msgspec.DecodeError, ValueError):
                    continue  # `fivefold audit` reports it.
            if page:
                self._positions[number] = streams.number_of(page[-1][0])
            if len(page) < _ENTRIES_PER_READ:
                return

    def _take(self, entry: history.LogEntry | Imported) -> None:
        for score, at, game, player in ranked_rows(entry) if entry.rules == self._rules else ():
            if at in self._span:
                self._offer((score, at, game, player))

    def _offer(self, card: _Card) -> None:
        """Cards may come in any order, and more than once."""
        score, at, game, player = card
        best = self._best.get(player)
        if best and best[0] >= score and best[1] < at:
            return
        if (game, player) in self._void or ids.is_bot(player):
            return
        if not best or score > best[0]:
            self._best[player] = card
        insort(self._by_score[score], card)
        self.size += 1


def _text(card: _Card) -> str:
    return str(BoardRow(*card))
