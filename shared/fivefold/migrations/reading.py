"""Reads a whole log, for a step whose result cannot be made again later."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from fivefold.engine import streams
from fivefold.store.archive import Ahead
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

T = TypeVar("T")


async def pages_of(store: Store, log: str, decode: Callable[[bytes], T]) -> AsyncIterator[list[T]]:
    """Raises `ArchiveDown`, so that the migration waits for the archive.

    It passes over damage, and over an archive that is ahead, which a repair mends afterwards.
    """
    archived, end = await streams.archived_end(store, log), await streams.end(store, log)
    for after, last in ((0, archived), (archived, end)):
        with suppress(Ahead, Damaged):
            async for page in streams.walk(store, log, after, last):
                yield list(_readable(page, decode))


def _readable(page: list[streams.Entry], decode: Callable[[bytes], T]) -> Iterator[T]:
    for _, fields in page:
        with suppress(ValueError):
            yield decode(fields[1])
