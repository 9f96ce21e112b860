"""Every `GameFinished`, straight from the partition logs. A cursor is a place in each log."""

import asyncio
import base64
import heapq

import msgspec

from fivefold.api import bodies
from fivefold.api import events as api
from fivefold.play.events import GameFinished
from fivefold.play.publish import public_event
from fivefold.store import history, keys
from fivefold.store.opening import Store

Places = tuple[int, ...]

LATEST = "latest"


def cursor_of(places: Places) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(places)).decode().rstrip("=")


async def places_of(store: Store, cursor: str) -> Places:
    if not cursor:
        return (0,) * store.partitions
    if cursor == LATEST:
        logs = [home.log for home in keys.PARTITIONS[: store.partitions]]
        return tuple(await asyncio.gather(*(history.stream_end(store, log) for log in logs)))
    try:
        places = msgspec.msgpack.decode(base64.urlsafe_b64decode(f"{cursor}=="), type=Places)
    except ValueError:
        places = ()
    if len(places) != store.partitions or not all(0 <= place < 2**62 for place in places):
        raise bodies.invalid("cursor", "is not one that this feed gave")
    return places


async def read_results(
    store: Store, start: Places, limit: int
) -> tuple[list[tuple[api.GameFinished, Places]], Places]:
    """Results by time, each with the places just after it; and the places to go on from."""
    places, size = list(start), max(16, 3 * limit // store.partitions)
    found: list[tuple[api.GameFinished, Places]] = []
    while len(found) < limit:
        pages = await asyncio.gather(
            *(history.read_log(store, log, place, size) for log, place in enumerate(places))
        )
        timed = (
            [(entry.event.at, log, number, entry) for number, entry in page]
            for log, page in enumerate(pages)
        )
        for _, log, number, entry in heapq.merge(*timed):
            places[log] = number
            if isinstance(entry.event, GameFinished):
                event = public_event(entry.game, entry, entry.version, entry.event)
                assert isinstance(event, api.GameFinished)
                found.append((event, tuple(places)))
            # A log whose full page is used up may hold more that come before the others'.
            if len(found) == limit or (len(pages[log]) == size and number == pages[log][-1][0]):
                break
        else:
            break
    return found, tuple(places)
