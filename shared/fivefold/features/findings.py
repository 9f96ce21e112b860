"""What the features' audits share. All findings are counted, and the first of them are kept."""

import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable

import msgspec
from msgspec import Struct

from fivefold.engine import streams
from fivefold.engine.subscription import E
from fivefold.features.games.check import Finding
from fivefold.store.opening import Store

KEPT = 1000


class Faults(Struct):
    kept: list[Finding] = []
    count: int = 0
    checked: dict[str, int] = {}
    """How many things were checked, by their name in the report."""

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.count += 1
            if len(self.kept) < KEPT:
                self.kept.append(finding)

    def merge(self, other: "Faults") -> None:
        self.add(other.kept)
        self.checked |= other.checked
        self.count += other.count - len(other.kept)


def scratch_database(schema: str) -> sqlite3.Connection:
    """A temporary file, which is deleted however this process ends."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000; {schema}")
    return database


async def checked_pages(
    store: Store,
    log: str,
    end: int,
    decode: Callable[[bytes], E],
    check: str,
    faults: Faults,
    passed: int = 0,
) -> AsyncIterator[dict[int, E]]:
    """Reads a log in pages, by number, and reports its gaps and unreadable entries."""

    def report(number: int, found: str) -> None:
        faults.add([Finding(None, None, check, f"for the log entry {number}", found)])

    async for page in streams.walk(store, log, passed, end):
        entries = {}
        for entry_id, fields in page:
            if (number := streams.number_of(entry_id)) != passed + 1:
                report(passed + 1, "nothing")
            passed = number
            try:
                entries[number] = decode(fields[1])
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                report(number, f"unreadable data ({error})")
        yield entries
    if passed < end:
        report(passed + 1, "nothing")
