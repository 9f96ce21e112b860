"""Holds the live boards, profiles and lists against what the logs give.

They change while they are read. So each read takes the checkpoints with it, at one moment, and
the expected projections are brought to exactly those checkpoints before the two are compared.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

import msgspec

from fivefold import times
from fivefold.eventstore import projections, streams
from fivefold.eventstore.projections import BoardRow
from fivefold.games import history
from fivefold.games.check import Finding
from fivefold.players import accounts
from fivefold.store import keys, reads
from fivefold.store.link import Request
from fivefold.store.opening import Store
from fivefold.store.reads import text
from fivefold_ops.audit.expected import PRESENT, Expected
from fivefold_ops.audit.findings import Faults
from fivefold_ops.errors import CannotRun
from fivefold_ranking.project import project

_SCAN = {"zset": "ZSCAN", "hash": "HSCAN", "set": "SSCAN"}
_LOOK_UP = {"zset": "ZMSCORE", "hash": "HMGET", "set": "SMISMEMBER"}
_CHECKS = {"board": "board", "best": "board", "boards": "board", "hidden": "board"}
_GAME_IN_ROW = re.compile(r"\d{13}:([0-9a-v]{20})\b")
_KEYS_PER_READ = 100
_ITEMS_PER_READ = 500
_ATTEMPTS = 5


class _Replaced(Exception):
    """The projections were rebuilt or deleted while they were being read."""


async def check_standings(store: Store) -> tuple[Faults, int]:
    """The faults, and how many log entries the projections had not yet taken in."""
    for _ in range(_ATTEMPTS):
        generation = await projections.live_generation(store)
        with closing(Expected(generation)) as expected, suppress(_Replaced):
            comparison = _Comparison(store, expected)
            lag = await comparison.check_checkpoints()
            await comparison.check_stored()
            await comparison.check_missing()
            return comparison.faults, lag
    raise CannotRun("The projections keep being rebuilt. Run the audit when that has stopped.")


class _Comparison:
    def __init__(self, store: Store, expected: Expected) -> None:
        self.faults = Faults()
        self._store = store
        self._expected = expected
        self._generation = expected.generation
        self._logs = projections.logs(store)
        self._reached = dict.fromkeys(self._logs, 0)

    async def check_checkpoints(self) -> int:
        await self._read([])
        lag = 0
        for name, log in self._logs.items():
            end, reached = await streams.end(self._store, log), self._reached[name]
            lag += max(0, end - reached)
            if reached > end:
                expected = f"at most the {end} entries of log {name} taken in"
                self.faults.add([Finding(None, None, "checkpoint", expected, str(reached))])
        return lag

    async def check_stored(self) -> None:
        """All that is stored must be expected, with the same value."""
        async for names in self._store.link.scan(self._generation.prefix):
            cursors = {key: b"0" for key in names if key != self._generation.checkpoints}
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
                    if kind == "set":
                        items = dict.fromkeys(words, PRESENT)
                    else:
                        items = dict(zip(words[::2], words[1::2], strict=True))
                    for field, value in items.items():
                        if (expected := self._expected.get(key, field)) != value:
                            self._report(key, field, expected, value)

    async def check_missing(self) -> None:
        """All that is expected must be stored."""
        last = ("", "")
        while page := self._expected.after(*last, _ITEMS_PER_READ):
            last = page[-1]
            wanted = defaultdict(list)
            for key, field in page:
                wanted[key].append(field)
            replies = await self._read(
                [(_LOOK_UP[self._expected.kind_of(key)], key, *wanted[key]) for key in wanted]
            )
            for (key, fields), values in zip(wanted.items(), replies, strict=True):
                if isinstance(values, Exception):
                    continue
                for field, value in zip(fields, values, strict=True):
                    if value in (None, 0) and (expected := self._expected.get(key, field)):
                        self._report(key, field, expected, None)

    async def _read(self, requests: Sequence[Request]) -> list[Any]:
        checkpoints = ("HMGET", self._generation.checkpoints, *self._logs)
        live, places, *replies = await reads.read_atomically(
            self._store, [("HGET", keys.GENERATIONS, "live"), checkpoints, *requests]
        )
        if (text(live) if live else projections.FIRST_GENERATION) != self._generation.name:
            raise _Replaced
        try:
            numbers = [int(place or 0) for place in places]
        except (TypeError, ValueError):
            raise CannotRun("The checkpoints are unreadable. Run `fivefold rebuild`.") from None
        for name, place in zip(self._logs, numbers, strict=True):
            if place < self._reached[name]:
                raise _Replaced
            await self._take_in(name, place)
        return replies

    async def _take_in(self, name: str, place: int) -> None:
        async for page in streams.walk(self._store, self._logs[name], self._reached[name], place):
            for _, fields in page:
                # The ranking service skips these too, and the check of the log reports them.
                with suppress(msgspec.DecodeError, ValueError, LookupError, OverflowError, OSError):
                    if name == projections.ACCOUNT_LOG:
                        change = accounts.decode_change(fields[1])
                        self._expected.set_hidden(change.player, change.hidden)
                    else:
                        entry = history.decode_log_entry(fields[1])
                        project(entry, self._store.time_zone, self._expected)
            self._expected.lists.clear()
        self._reached[name] = place

    def _report(self, key: str, field: str, expected: str | None, found: str | None) -> None:
        name = key.removeprefix(self._generation.prefix)
        row = _GAME_IN_ROW.search(f"{field} {expected} {found}")
        wanted, there = (_describe(field, value) for value in (expected, found))
        check = _CHECKS.get(name.partition(":")[0], "profile")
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
