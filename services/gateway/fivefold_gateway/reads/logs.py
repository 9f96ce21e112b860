"""What the feeds share: several logs are read as one, from a position in each."""

import base64
import heapq
from collections.abc import Sequence
from typing import TypeVar

import msgspec

E = TypeVar("E")
T = TypeVar("T")

Positions = tuple[int, ...]

LATEST = "latest"


def by_time(
    pages: Sequence[Sequence[tuple[int, int, E]]], size: int
) -> tuple[list[tuple[int, int, E]], bool]:
    """Merges a page of each log, and says whether that reaches the ends of them all.

    It takes each entry with its time and number, and gives each with its log and number.
    """
    merged = []
    timed = (
        [(at, log, number, entry) for at, number, entry in page] for log, page in enumerate(pages)
    )
    for _, log, number, entry in heapq.merge(*timed):
        merged.append((log, number, entry))
        # A log whose full page is used up may hold more that come before the others'.
        if len(pages[log]) >= size and number == pages[log][-1][1]:
            return merged, False
    return merged, True


def pack_cursor(content: object) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(content)).decode().rstrip("=")


def unpack_cursor(cursor: str, kind: type[T]) -> T | None:
    try:
        return msgspec.msgpack.decode(base64.urlsafe_b64decode(f"{cursor}=="), type=kind)
    except ValueError:
        return None
