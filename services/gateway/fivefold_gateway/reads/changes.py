"""The feed of changes. The logs say what has changed, and its state is read afterwards.

So an item is never older than its log entry, and the order between logs does not matter.
"""

import zlib
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from fivefold.api.changes import Change, Month, MonthChange
from fivefold.api.problems import Refusal, invalid
from fivefold.engine import streams
from fivefold.engine.streams import Entry, number_of
from fivefold.engine.subscription import Log
from fivefold.features.moderation.champions import Champions
from fivefold.runtime.tasks import all_of
from fivefold.store.errors import Damaged
from fivefold.store.meta import epoch_of
from fivefold.store.opening import Store
from fivefold_gateway.pacing import paced
from fivefold_gateway.reads import changed
from fivefold_gateway.reads.changed import Subject
from fivefold_gateway.reads.logs import LATEST, by_time, unpack_cursor

_Count = Annotated[int, Meta(ge=0, le=2**53)]
_MOST_ENTRIES_PER_READ = 250


class Bookmark(NamedTuple):
    """What a cursor holds."""

    history: int
    """A checksum of the store's id and epoch."""
    positions: tuple[_Count, ...]
    checksums: tuple[int, ...]
    """Those of the entries at the positions. They show a loss that began no epoch."""
    begun: tuple[_Count, _Count] | None = None
    """The log whose entry at its position has more items, and how many have been given."""
    months: tuple[int, _Count] = (0, 0)
    """A checksum of all the months, and how many of those have been given."""

    def past(self, log: int, number: int, checksum: int) -> "Bookmark":
        positions, checksums = list(self.positions), list(self.checksums)
        positions[log], checksums[log] = number, checksum
        return Bookmark(self.history, tuple(positions), tuple(checksums), None, self.months)


class Changes:
    def __init__(self, store: Store, champions: Champions) -> None:
        self._store = store
        self._champions = champions
        self._logs = changed.logs(store)
        self._history = zlib.crc32(f"{store.id} {epoch_of(store.epochs)}".encode())

    async def bookmark_of(self, cursor: str) -> Bookmark:
        if not cursor:
            zeros = (0,) * len(self._logs)
            return Bookmark(self._history, zeros, zeros)
        if cursor == LATEST:
            return await self._latest()
        if not (given := unpack_cursor(cursor, Bookmark)):
            raise invalid("cursor", "is not one that this feed gave")
        # Even an early cursor may have come with a later state, which a restore has undone.
        if given.history != self._history:
            raise _rewound()
        if not len(given.positions) == len(given.checksums) == len(self._logs):
            raise invalid("cursor", "is not one that this feed gave")
        return given

    async def check(self, bookmark: Bookmark) -> None:
        """Raises `history_rewound` now, before a stream has begun."""
        await self._read_pages(bookmark, 0)

    async def read(
        self, start: Bookmark, limit: int
    ) -> tuple[list[tuple[Change, Bookmark]], Bookmark]:
        """Returns changes, each with its bookmark, and where to resume. Only the last is short."""
        subjects, end = await self._subjects(start, limit)
        states = await changed.read_states(self._store, list(subjects))
        found = list(zip(states, subjects.values(), strict=True))
        if len(found) < limit:
            # A title follows the boards, which follow the logs later. So months are compared.
            months = await self._champions.months()
            checksum = _checksum_of(months)
            given = min(end.months[1], len(months)) if end.months[0] == checksum else 0
            # All who are at the end get the same bookmark, and so share their reads.
            end = end._replace(begun=None, months=(checksum, given))
            for count, month in enumerate(months[given:][: limit - len(found)], given + 1):
                end = end._replace(months=(checksum, count))
                found.append((MonthChange(month), end))
        return found, end

    async def _subjects(self, at: Bookmark, limit: int) -> tuple[dict[Subject, Bookmark], Bookmark]:
        """Finds what has changed, each thing once."""
        found: dict[Subject, Bookmark] = {}
        size = min(max(16, 2 * limit // self._store.partitions), _MOST_ENTRIES_PER_READ)
        is_all = False
        while not is_all:
            merged, is_all = by_time(await self._read_pages(at, size), size)
            for log, number, (entry, checksum) in merged:
                subjects = await changed.subjects_of(self._store, entry)
                given = at.begun[1] if at.begun and number == at.positions[log] else 0
                after = at.past(log, number, checksum)
                for count, subject in enumerate(subjects[given:], given + 1):
                    if subject not in found:
                        if len(found) == limit:
                            return found, at
                        begun = after._replace(begun=(log, count))
                        at = found[subject] = begun if count < len(subjects) else after
                at = after
        return found, at

    async def _read_pages(self, at: Bookmark, size: int) -> list[list[tuple[int, int, Any]]]:
        logs = range(len(self._logs))
        return await all_of(paced("logs", self._read_page(at, log, size)) for log in logs)

    async def _read_page(self, at: Bookmark, log: int, size: int) -> list[tuple[int, int, Any]]:
        """Gives each entry with its time and number. One that is begun comes before all others."""
        source, position = self._logs[log], at.positions[log]
        stored = await streams.read(self._store, source.stream, max(0, position - 1), size + 1)
        if _checksum_at(position, stored) != at.checksums[log]:
            raise _rewound()
        page = []
        for entry_id, (_, packed) in stored:
            if (number := number_of(entry_id)) > position or (at.begun and at.begun[0] == log):
                try:
                    entry = source.decode(packed)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    raise Damaged(f"The log {source.name} is unreadable: {error}") from None
                time = changed.time_of(entry) if number > position else -1
                page.append((time, number, (entry, zlib.crc32(packed))))
        return page

    async def _latest(self) -> Bookmark:
        async def end_of(log: Log) -> tuple[int, int]:
            end = await streams.end(self._store, log.stream)
            last = await streams.read(self._store, log.stream, max(0, end - 1), 1)
            return end, _checksum_at(end, last)

        positions, checksums = zip(*await all_of(map(end_of, self._logs)), strict=True)
        months = await self._champions.months()
        given = (_checksum_of(months), len(months))
        return Bookmark(self._history, positions, checksums, months=given)


def _checksum_at(position: int, page: Sequence[Entry]) -> int:
    if not position:
        return 0
    if not page or number_of(page[0][0]) != position:
        raise _rewound()
    return zlib.crc32(page[0][1][1])


def _checksum_of(months: list[Month]) -> int:
    return zlib.crc32(msgspec.msgpack.encode(months))


def _rewound() -> Refusal:
    return Refusal(
        "history_rewound",
        "This cursor is from a history that the site no longer has, as after a restore."
        " Read again with no cursor, and drop whatever you are not given again.",
    )
