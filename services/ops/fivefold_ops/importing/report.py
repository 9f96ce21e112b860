"""What an import is asked to do, and what it has found and done."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from msgspec import Struct

from fivefold.features.moderation.actions import Act
from fivefold.store.opening import Store
from fivefold.store.server import SHORT, usages
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing.dates import Dates
from fivefold_ops.importing.sheet import Row, Sheet

T = TypeVar("T")

MOST_LISTED = 100_000
OVERTAKEN = "Another import is writing to this store. Run this one again when that has ended."

_LONGEST_QUOTE = 60


class Plan(NamedTuple):
    sheet: Sheet
    dates: Dates
    act: Act
    dry_run: bool
    skip_bad: bool


class Remark(Struct, gc=False):
    line: int
    reason: str


class Report(Struct):
    """Each row is counted once: as new, existing, erased or bad."""

    rows: int = 0
    new: int = 0
    imported: int = 0
    """How many of the new rows were written."""
    existing: int = 0
    erased: int = 0
    """The rows of players who have been erased here, which are left out."""
    bad: int = 0
    faults: list[Remark] = []
    notes: list[Remark] = []
    """What is to be known of rows that are taken all the same."""
    ignored_columns: list[str] = []

    def refuse(self, line: int, *reasons: object) -> None:
        self.bad += 1
        if len(self.faults) < MOST_LISTED:
            self.faults += [Remark(line, str(reason)) for reason in reasons]

    def may_write(self, plan: Plan) -> bool:
        return not plan.dry_run and (plan.skip_bad or not self.bad)


class Reading:
    """Reads a row's cells, and gathers all their faults, so that one run shows them."""

    def __init__(self, row: Row) -> None:
        self._row = row
        self.faults = [row.flaw] if row.flaw else []

    def needed(self, column: str, read: Callable[[str], T]) -> T | None:
        if not self._row.cells[column] and not self._row.flaw:
            self.faults.append(f"`{column}` is empty.")
        return self.optional(column, read)

    def optional(self, column: str, read: Callable[[str], T]) -> T | None:
        # In a row with too many cells, any of them may be a part of a password's hash.
        if (text := self._row.cells[column]) and not self._row.flaw:
            try:
                return read(text)
            except ValueError as error:
                self.faults.append(f"`{column}` {quoted(text)} {error}.")
        return None


def quoted(text: str) -> str:
    return repr(text[:_LONGEST_QUOTE]) + "…" * (len(text) > _LONGEST_QUOTE)


async def check_room(store: Store, report: Report) -> None:
    """Stops an import before it takes the memory that play needs."""
    if any(one.uses_over(SHORT) for one in await usages(store.connection)):
        raise CannotRun(
            f"The store is over {SHORT:.0%} full, so the import stopped after {report.imported:,}"
            " rows. Give it more memory (--max-memory, or maxmemory), and run this again."
        )
