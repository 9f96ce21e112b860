"""The log of imported results, and how one is found in it or in the archive."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from fivefold import ids, times
from fivefold.engine import streams
from fivefold.engine.partition import Partition
from fivefold.engine.subscription import Log
from fivefold.features.games.events import FinalSeat
from fivefold.store.connection import Script
from fivefold.store.opening import Store

PARTITION = Partition("imported", "o", "")
"""It has only a log."""
REACHED = PARTITION.key("reached")
"""While an import runs: the month that it is writing. It writes the oldest results first."""

_APPEND = Script(__file__, "append")
_REACHED_MS = 10 * 60 * 1000
"""How long an import that was killed keeps its month open, so that another run can finish it."""
_ARCHIVED = (
    "SELECT id, player, rules, total, finished_at, nth, imported_at FROM imported_results"
    " WHERE {column} = ? AND number > ? AND number <= ?"
)


class Imported(Struct, array_like=True, frozen=True, gc=False):
    """A full card from another site, of which only the total is known.

    This is a storage contract: add fields at the end, with defaults.
    """

    id: str
    player: str
    rules: str
    total: int
    finished_at: int
    nth: int
    """Counts the rows of its file that have the same player, rules, total and minute, from 1."""
    imported_at: int

    @property
    def seats(self) -> tuple[FinalSeat, ...]:
        """It counts as a solo game does."""
        return (FinalSeat(self.total, True, None),)


decode = msgspec.msgpack.Decoder(Imported).decode
LOG = Log(PARTITION.name, PARTITION.log, decode)


def id_of(player: str, rules: str, total: int, finished_at: int, nth: int) -> str:
    """It ignores the seconds, which a spreadsheet may drop."""
    return ids.imported_id(finished_at // 60_000, f"{player} {rules} {total} {nth}")


async def end(store: Store) -> int:
    return await streams.end(store, LOG.stream)


async def walk(
    store: Store, after: int, until: int, mentioning: str = ""
) -> AsyncIterator[list[tuple[int, Imported]]]:
    """Yields pages of numbered results. `fivefold audit` reports those that cannot be read."""
    wanted = mentioning.encode()
    async for page in streams.walk(store, LOG.stream, after, until):
        found = []
        for entry_id, (_, stored) in page:
            if wanted in stored:
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    found.append((streams.number_of(entry_id), decode(stored)))
        yield found


async def read(store: Store, result: str) -> Imported | None:
    found = await _find(store, "id", result, 0, await end(store)) if ids.is_imported(result) else []
    return found[0] if found else None


async def of_player(
    store: Store, player: str, after: int = 0, until: int | None = None
) -> list[Imported]:
    """A player's results in a stretch of the log, or in all of it. The newest come first."""
    found = await _find(
        store, "player", player, after, await end(store) if until is None else until
    )
    return sorted(found, key=lambda one: (one.finished_at, one.id), reverse=True)


async def _find(store: Store, column: str, value: str, after: int, until: int) -> list[Imported]:
    found, archived = [], min(until, await streams.archived_end(store, LOG.stream))
    if after < archived:
        rows = await store.archive.fetch(_ARCHIVED.format(column=column), value, after, archived)
        found += [Imported(*row) for row in rows]
    async for page in walk(store, max(after, archived), until, mentioning=value):
        found += [one for _, one in page if getattr(one, column) == value]
    return found


async def append(store: Store, after: int, results: Sequence[Imported], reached: str) -> bool:
    """Appends results, and notes the month that the import has reached: none once it is done.

    If the log no longer ends at `after`, it only returns False.
    """
    args: list[str | bytes | int] = [f"0-{after}", reached, _REACHED_MS]
    args += map(streams.encode, results)
    return bool(await store.connection.run(_APPEND, [LOG.stream, REACHED], args, confirmed=True))


async def month_reached(store: Store) -> str:
    """The oldest month to which an import may still add. With none running, it sorts after all."""
    month: bytes | None = await store.connection.one(REACHED, "GET", REACHED)
    return month.decode() if month else times.ALL_TIME
