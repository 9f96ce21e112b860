"""Reads a whole log for a check, and reports its gaps and unreadable entries."""

from collections.abc import AsyncIterator, Callable
from typing import TypeVar

import msgspec

from fivefold.engine import streams
from fivefold.features.games.check import Finding
from fivefold.store.opening import Store
from fivefold_ops.audit.findings import Faults

E = TypeVar("E")


async def checked_pages(
    store: Store, log: str, end: int, decode: Callable[[bytes], E], check: str, faults: Faults
) -> AsyncIterator[dict[int, E]]:
    """Pages of entries by their numbers."""

    def report(number: int, found: str) -> None:
        faults.add([Finding(None, None, check, f"for the log entry {number}", found)])

    passed = 0
    async for page in streams.walk(store, log, 0, end):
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
