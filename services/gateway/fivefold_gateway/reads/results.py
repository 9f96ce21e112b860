"""Every `GameFinished`, straight from the partition logs. A cursor is a place in each log."""

import asyncio
import base64
import heapq
from contextlib import suppress

import msgspec
from msgspec import Struct

from fivefold.api import events as api
from fivefold.api.problems import invalid
from fivefold.games import history
from fivefold.games.events import GameFinished
from fivefold.games.publish import public_event
from fivefold.store.opening import Store
from fivefold_gateway.pacing import paced

Places = tuple[int, ...]

LATEST = "latest"


class _Cursor(Struct, array_like=True):
    """A cursor of a store that has been restored. Any other is its places alone."""

    places: Places
    epoch: int
    source: int


def cursor_of(store: Store, places: Places) -> str:
    now = store.epochs[-1] if store.epochs else None
    packed = msgspec.msgpack.encode(_Cursor(places, now.began, now.source) if now else places)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


async def places_of(store: Store, cursor: str) -> Places:
    """Where to go on from. A cursor from before a restore goes on where the histories part."""
    if not cursor:
        return (0,) * store.partitions
    ends = await history.log_ends(store)
    if cursor == LATEST:
        return ends
    given = _decode(cursor)
    if len(given.places) != store.partitions or min(given.places) < 0:
        raise invalid("cursor", "is not one that this feed gave")
    places = _shared_part(store, given)
    if places is None or any(place > end for place, end in zip(places, ends, strict=True)):
        raise invalid(
            "cursor",
            "is from a history that this store has lost. Resume with no cursor, and skip the games"
            " that you have already",
        )
    return places


def _decode(cursor: str) -> _Cursor:
    with suppress(ValueError):
        packed = base64.urlsafe_b64decode(f"{cursor}==")
        with suppress(msgspec.ValidationError):
            return _Cursor(msgspec.msgpack.decode(packed, type=Places), 0, 0)
        return msgspec.msgpack.decode(packed, type=_Cursor)
    return _Cursor((), 0, 0)


def _shared_part(store: Store, given: _Cursor) -> Places | None:
    names = [0, *(epoch.began for epoch in store.epochs)]
    sources = [epoch.source for epoch in store.epochs]
    if given.epoch in names:
        since = store.epochs[names.index(given.epoch) :]
    elif given.source in sources:
        # The cursor's store was restored from the same backup as this one.
        since = store.epochs[sources.index(given.source) :]
    else:
        return None
    return tuple(map(min, zip(given.places, *(epoch.ends for epoch in since), strict=True)))


async def read_results(
    store: Store, start: Places, limit: int
) -> tuple[list[tuple[api.GameFinished, Places]], Places]:
    """Results by time, each with the places just after it; and the places to go on from."""
    places, size = list(start), max(16, 3 * limit // store.partitions)
    found: list[tuple[api.GameFinished, Places]] = []
    while len(found) < limit:
        pages = await asyncio.gather(
            *(
                paced("logs", history.read_log(store, log, place, size))
                for log, place in enumerate(places)
            )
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
