"""The changes that can be made to a projection.

Each gives the same result in any order between logs, or names the checkpoints that it depends on.
So live and rebuilt projections are identical.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, Protocol

import msgspec

from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.engine.commit import Conflict
from fivefold.engine.full_store import EvenIfFull
from fivefold.engine.projections import GENERATIONS, Generation, checkpoints_in, last_live
from fivefold.engine.subscription import Log
from fivefold.features import packed
from fivefold.store.connection import Request, Script
from fivefold.store.opening import Store
from fivefold.store.reads import read_atomically
from fivefold.store.replies import text

BOARDS_CHANNEL = "fivefold:boards"
"""A signal on it is the name of a board that has changed, `PAST`, or `projections.EVERYTHING`."""
PAST = "past"
"""The signal that a player looks different, who may be on any packed board."""
HURRY_CHANNEL = "fivefold:hurry"
"""A signal on it names logs, with spaces between, that have a card which a dashboard waits for."""
LISTS_CHANNEL = "fivefold:lists"
"""A signal on it is `signals.Seated`: games whose places in lists or inboxes have changed."""

LONGEST_PAUSE = 1.0
"""In seconds, between the writes of a projection under load."""

_FIELDS_PER_READ = 500
_PROJECT = Script(__file__, "project")
_PROJECT_EVEN_IF_FULL = EvenIfFull(__file__, "project")


class Row(Protocol):
    """A board's row. As text it sorts in the order of ranks."""

    @property
    def player(self) -> str: ...


def rival_row(rival: str, games: int) -> str:
    """As text, it sorts the most played first. `project.lua` writes the same."""
    return f"{10**9 - games:010}:{rival}"


class Overtaken(Conflict):
    """A checkpoint in `standing_still` has moved."""


class Changes:
    """A batch for `project.lua`, which gives each method its meaning."""

    def __init__(
        self, generation: Generation, time_zone: str, memory: dict[str, Any] | None = None
    ) -> None:
        self.memory = {} if memory is None else memory
        """Kept from batch to batch, until the checkpoints may have gone back."""
        self.generation = generation
        self.key = generation.key
        self.time_zone = time_zone
        self.games: list[tuple[str, tuple[str, ...]]] = []
        """Those whose players' gateways should look again."""
        self.standing_still: dict[str, int] = {}
        """Other logs' checkpoints that the changes depend on."""
        self.written: set[str] = set()
        """The boards whose rows it changes."""
        self._boards: list[str] | None = None
        self._changes: list[tuple[object, ...]] = []
        self._keys = [
            GENERATIONS,
            generation.projection.pause,
            generation.checkpoints,
            self.key("hidden"),
            self.key("boards"),
            self.key("packed"),
            self.key("packing"),
        ]

    def add(self, key: str, member: str) -> None:
        self._changes.append(("add", self._number(key), member))

    def remove(self, key: str, member: str) -> None:
        self._changes.append(("remove", self._number(key), member))

    def count(self, key: str, field: str, amount: int = 1) -> None:
        self._changes.append(("count", self._number(key), field, amount))

    def raise_to(self, key: str, field: str, value: int) -> None:
        self._changes.append(("raise", self._number(key), field, value))

    def put(self, key: str, field: str, value: int | str | None) -> None:
        """Sets a value, or deletes it if the value is None."""
        self._changes.append(("put", self._number(key), field, "" if value is None else value))

    def count_against(self, player: str, rival: str, result: str, amount: int) -> None:
        """A rival is listed while the two have any result between them."""
        rivals, results = self.key("rivals", player), self.key("record", player)
        self.count(results, f"{rival}:{result}", amount)
        self._list_rival(rivals, self.key("most_played", player), results, rival, amount)

    def evict(self, player: str, row: str) -> None:
        """Takes a row that the archive has out of a player's list."""
        family = self.generation.projection.evicts
        self.remove(self.key(family, player), row)
        self.count(self.key(f"{family}_evicted"), player)

    def offer(self, board: str, row: Row) -> None:
        """Makes this the player's row on the board, unless they have a better one."""
        self._changes.append(("offer", *self._board(board), row.player, str(row)))

    def add_up(self, board: str, row: Row) -> None:
        """Adds this to the player's row, as `TallyRow.plus` does."""
        self._changes.append(("add_up", *self._board(board), row.player, str(row)))

    def tally(self, board: str, row: Row, combine: str, at_least: int) -> None:
        """Adds this to the player's `Tally`, and makes their row what that shows."""
        where = (*self._board(board), self._number(self.key("tally", board)))
        self._changes.append(("tally", *where, row.player, str(row), combine, at_least))

    def list_board(self, board: str) -> None:
        """Lists a board, as its first offer or tally does."""
        self.written.add(board)
        self._changes.append(("list_board", self._number(self.key("boards")), board))

    def replace_row(self, board: str, player: str, row: Row | None) -> None:
        """Replaces a player's row, even by a worse one. None removes it."""
        self._changes.append(("withdraw", *self._board(board), player))
        if row:
            self.offer(board, row)

    def hide(self, player: str, hidden: bool) -> None:
        """Takes a player off the unpacked boards, or puts them back. It needs `read_boards`."""
        assert self._boards is not None
        self._changes.append(("hide", self._number(self.key("hidden")), player, hidden))
        self._changes += [("show", *self._keys_of(board), player) for board in self._boards]

    async def read_boards(self, store: Store) -> None:
        key = self.key("boards")
        self._boards = [
            board.decode() for board in await store.connection.one(key, "SMEMBERS", key)
        ]

    async def read_fields(self, store: Store, wanted: list[tuple[str, str]]) -> list[str | None]:
        """What the projection holds now, by hash and field."""
        values = []
        for some in batched(wanted, _FIELDS_PER_READ):
            values += await self._read_unpacked(store, some)
        return [value and value.decode() for value in values]

    async def read_checkpoints(
        self, store: Store, logs: list[Log], needed: Mapping[Log, int]
    ) -> list[int]:
        """Raises `Conflict` until the projection has taken in the needed entries."""
        request = self.generation.checkpoint_read([log.name for log in logs])
        checkpoints = checkpoints_in(await store.connection.one(GENERATIONS, *request))
        for log, at in zip(logs, checkpoints, strict=True):
            # A failover may have left the log shorter than it was.
            if at < needed.get(log, 0) and at < await streams.end(store, log.stream):
                raise Conflict(f"log {log.name} has not been taken in yet")
        return checkpoints

    async def write(self, store: Store, log: str, expected: int, checkpoint: int) -> None:
        """Raises `Conflict`, and writes nothing, if the checkpoint is not the expected one."""
        projection = self.generation.projection
        args = (
            self.generation.name,
            projection.own("live"),
            projection.own("building"),
            log,
            expected,
            checkpoint,
            msgspec.json.encode(self._changes),
            "" if self._boards is None else msgspec.json.encode(dict.fromkeys(self._boards, 1)),
            BOARDS_CHANNEL,
            LISTS_CHANNEL,
            streams.encode(self.games) if self.games else b"",
            msgspec.json.encode(self.standing_still),
            msgspec.json.encode(self.written),
            PAST,
        )
        # Ended games leave Redis through the live generation. One that is being built only adds.
        is_live = self.generation.name == last_live(store, projection).name
        script = _PROJECT_EVEN_IF_FULL if is_live else _PROJECT
        while isinstance(conflict := await store.connection.run(script, self._keys, args), list):
            for board in conflict:
                await packed.unpack(store, self.generation, text(board))
        if conflict:
            raise (Overtaken if conflict == b"overtaken" else Conflict)(text(conflict))

    async def _read_unpacked(self, store: Store, wanted: Sequence[tuple[str, str]]) -> list[Any]:
        generation = self.generation
        requests: list[Request] = [("HGET", *one) for one in wanted]
        boards = {board for key, _ in wanted if (board := packed.board_of(generation, key))}
        if not boards:
            return await store.connection.read(GENERATIONS, requests)
        while True:
            copies, *values = await read_atomically(
                store, [("HMGET", self.key("packed"), *boards), *requests]
            )
            if not any(copies):
                return values
            for board in compress(boards, copies):
                await packed.unpack(store, generation, board)

    def _list_rival(self, rivals: str, ranked: str, results: str, rival: str, added: int) -> None:
        numbers = map(self._number, (rivals, ranked, results))
        self._changes.append(("list_rival", *numbers, rival, added))

    def _number(self, key: str) -> int:
        self._keys.append(key)
        return len(self._keys)

    def _board(self, name: str) -> tuple[int, int, str]:
        self.written.add(name)
        return self._keys_of(name)

    def _keys_of(self, name: str) -> tuple[int, int, str]:
        return self._number(self.key("board", name)), self._number(self.key("best", name)), name


Project = Callable[[Store, Mapping[int, Any], Changes], Awaitable[None]]
"""Turns entries of one log, by their numbers, into changes."""


def each(project: Callable[[int, Any, Changes], None]) -> Project:
    """Makes a projection's function from one that takes a single entry and its number."""

    async def project_all(_store: Store, entries: Mapping[int, Any], changes: Changes) -> None:
        for number, entry in entries.items():
            # Such values are damage, which `fivefold audit` reports. The projection goes on.
            with suppress(ValueError, LookupError, OverflowError, OSError):
                project(number, entry, changes)

    return project_all
