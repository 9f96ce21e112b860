"""Holds a live projection against what the logs give.

They change while they are read. So each read takes the checkpoints with it, at one moment, and
the expected projections are brought to exactly those checkpoints before the two are compared.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import compress
from typing import Any

import msgspec

from fivefold import declared, times
from fivefold.engine import projections, streams
from fivefold.engine.projections import Generation, Projection
from fivefold.engine.subscription import Log
from fivefold.features import packed
from fivefold.features.boards.rows import BoardRow
from fivefold.features.findings import Faults
from fivefold.features.games.check import Finding
from fivefold.store import reads
from fivefold.store.connection import Request
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in, text
from fivefold_ops.audit.expected import PRESENT, Expected
from fivefold_ops.errors import CannotRun

_SCAN = {"zset": "ZSCAN", "hash": "HSCAN", "set": "SSCAN"}
_LOOK_UP = {"zset": "ZMSCORE", "hash": "HMGET", "set": "SMISMEMBER"}
_GAME_IN_ROW = re.compile(r"\d{13}:([0-9a-v]{20})\b")
_KEYS_PER_READ = 100
_ITEMS_PER_READ = 500
_ATTEMPTS = 5


class _Replaced(Exception):
    """The projections were rebuilt or deleted while they were being read."""


async def check_projection(store: Store, projection: Projection) -> tuple[Faults, int]:
    """Returns the faults, and how many log entries the projection had not yet taken in."""
    for _ in range(_ATTEMPTS):
        live = await store.connection.one(
            projections.GENERATIONS, *projections.live_read(projection)
        )
        generation = Generation(projection, projections.live_in(live))
        with closing(Expected(generation, store.time_zone)) as expected, suppress(_Replaced):
            comparison = _Comparison(store, expected)
            lag = await comparison.check_checkpoints()
            await comparison.check_stored()
            await comparison.check_missing()
            if "packed" in projection.families:
                await comparison.check_packed()
            return comparison.faults, lag
    raise CannotRun("The projections keep being rebuilt. Run the audit when that has stopped.")


class _Comparison:
    def __init__(self, store: Store, expected: Expected) -> None:
        self.faults = Faults()
        self._store = store
        self._expected = expected
        self._generation = expected.generation
        self._projection = expected.generation.projection
        self._evictions = list(declared.evictions_of(store, self._projection).values())
        logs = [*declared.logs_of(store, self._projection), *self._evictions]
        self._positions = expected.positions = dict.fromkeys(logs, 0)

    async def check_checkpoints(self) -> int:
        await self._read([])
        lag = 0
        for log, position in self._positions.items():
            end = await streams.end(self._store, log.stream)
            lag += 0 if log in self._evictions else max(0, end - position)
            if position > end:
                expected = f"at most the {end} entries of log {log.name} in {self._projection.name}"
                self.faults.add([Finding(None, None, "checkpoint", expected, str(position))])
        return lag

    async def check_stored(self) -> None:
        """Checks that all that is stored is expected, with the same value."""
        families = self._projection.families.keys() - packed.FAMILIES.keys()
        async for names in self._store.connection.scan(self._generation.key_prefix):
            cursors = {key: b"0" for key in names if self._generation.family_of(key) in families}
            while cursors:
                some = [cursors.popitem() for _ in range(min(len(cursors), _KEYS_PER_READ))]
                kinds = [self._expected.kind_of(key) for key, _ in some]
                replies = await self._read(
                    [
                        (_SCAN[kind], key, cursor, "COUNT", _ITEMS_PER_READ)
                        for kind, (key, cursor) in zip(kinds, some, strict=True)
                    ]
                )
                for kind, (key, _), reply in zip(kinds, some, replies, strict=True):
                    if isinstance(reply, Exception):
                        self._report(key, "", f"a {kind}", "a key of another type")
                        continue
                    if reply[0] != b"0":
                        cursors[key] = reply[0]
                    words = list(map(text, reply[1]))
                    items = dict.fromkeys(words, PRESENT) if kind == "set" else fields_in(words)
                    for field, value in items.items():
                        if (expected := self._expected.get(key, field)) != value:
                            self._report(key, field, expected, value)

    async def check_missing(self) -> None:
        """Checks that all that is expected is stored."""
        last = ("", "")
        while page := self._expected.items.after(*last, _ITEMS_PER_READ):
            last = page[-1]
            wanted = defaultdict(list)
            for key, field in page:
                wanted[key].append(field)
            requests: list[Request] = [
                (_LOOK_UP[self._expected.kind_of(key)], key, *wanted[key]) for key in wanted
            ]
            boards = {self._board_of(*one) for one in page}
            copies, *replies = await self._read(
                [("HMGET", self._generation.key("packed"), *boards), *requests]
            )
            are_packed = set(compress(boards, copies)) if isinstance(copies, list) else set()
            for (key, fields), values in zip(wanted.items(), replies, strict=True):
                if isinstance(values, Exception):
                    continue
                for field, value in zip(fields, values, strict=True):
                    is_missing = value in (None, 0) and self._board_of(key, field) not in are_packed
                    if is_missing and (expected := self._expected.get(key, field)):
                        self._report(key, field, expected, None)

    async def check_packed(self) -> None:
        """Checks that each packed board has exactly the expected rows, in their order."""
        key = self._generation.key("packed")
        [boards] = await self._read([("HKEYS", key)])
        if isinstance(boards, Exception):
            self._report(key, "", "a hash", "a key of another type")
            return
        for board in map(text, boards):
            [stored] = await self._read([packed.copy_read(self._generation, board)])
            try:
                if stored:
                    await self._check_copy(board, packed.Copy.read(stored))
            except packed.Replaced:
                continue
            except Damaged as damage:
                self._report(key, "", f"a copy of {board}", str(damage))

    async def _check_copy(self, board: str, copy: packed.Copy) -> None:
        generation = self._generation
        content = await packed.read_copy(self._store, generation, board, copy)
        if not self._expected.get(generation.key("boards"), board):
            self._report(generation.key("packed"), board, None, PRESENT)
        for family, items in zip(("best", "tally"), content, strict=True):
            expected = self._expected.items.fields_of(key := generation.key(family, board))
            found = {packed.player_in(one): one for one in items}
            for player in expected.keys() | found.keys():
                if expected.get(player) != found.get(player):
                    self._report(key, player, expected.get(player), found.get(player))
        ranked = sorted({packed.player_in(row): row for row in content.rows}.values())
        if content.rows != ranked or list(copy.top) != ranked[: len(copy.top)]:
            self._report(generation.key("board", board), "", "its rows by rank", "other ranks")

    def _board_of(self, key: str, field: str) -> str:
        """Returns the board with which an item leaves Redis, or an empty string."""
        is_name = key == self._generation.key("boards")
        return field if is_name else packed.board_of(self._generation, key)

    async def _read(self, requests: Sequence[Request]) -> list[Any]:
        request = self._generation.checkpoint_read([log.name for log in self._positions])
        live, stored, *replies = await reads.read_atomically(
            self._store, [projections.live_read(self._projection), request, *requests]
        )
        if projections.live_in(live) != self._generation.name:
            raise _Replaced
        try:
            checkpoints = projections.checkpoints_in(stored)
        except (TypeError, ValueError):
            raise CannotRun("The checkpoints are unreadable. Run `fivefold rebuild`.") from None
        for log, checkpoint in zip(list(self._positions), checkpoints, strict=True):
            if checkpoint < self._positions[log]:
                raise _Replaced
            await self._take_in(log, checkpoint)
        return replies

    async def _take_in(self, log: Log, checkpoint: int) -> None:
        store, projection = self._store, self._projection
        project = (
            declared.projected(projection).evict
            if log in self._evictions
            else declared.logs_of(store, projection)[log]
        )
        assert project
        async for page in streams.walk(self._store, log.stream, self._positions[log], checkpoint):
            entries = {}
            for entry_id, fields in page:
                # The check of the log reports an entry that cannot be read.
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    entries[streams.number_of(entry_id)] = log.decode(fields[1])
            await project(store, entries, self._expected)
            self._expected.games.clear()
        self._positions[log] = checkpoint

    def _report(self, key: str, field: str, expected: str | None, found: str | None) -> None:
        name = key.removeprefix(self._generation.prefix)
        row = _GAME_IN_ROW.search(f"{field} {expected} {found}")
        wanted, there = (_describe(field, value) for value in (expected, found))
        check = declared.projected(self._projection).check
        finding = Finding(row[1] if row else None, None, check, f"in {name} {wanted}", there)
        self.faults.add([finding])


def _describe(field: str, value: str | None) -> str:
    if value is None:
        return "no such entry"
    if not field:
        return value
    with suppress(ValueError, OverflowError):
        row = BoardRow.read((field if value == PRESENT else value).encode())
        return f"{row.score} for player {row.player} in game {row.game} at {times.to_text(row.at)}"
    return field if value == PRESENT else f"{field} = {value}"
