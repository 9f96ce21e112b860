"""The feeds of results and of changes, which each follower reads from a place of its own."""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import msgspec

from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message
from fivefold_gateway.pacing import paced
from fivefold_gateway.reads.changes import Bookmark, Changes
from fivefold_gateway.reads.logs import Positions, pack_cursor
from fivefold_gateway.reads.results import Wanted, cursor_of, read_results

Place = TypeVar("Place")

_PAGE = 100
_PAGES_KEPT = 32
_WHOLE_PAGES_KEPT = 2
_LOOK_SECONDS = 1.0


class FeedTopic(Topic, Generic[Place]):
    pause_per_follower = 0.0001

    def __init__(self, field: str, pages_kept: int, short_is_last: bool) -> None:
        self._field = field
        self._pages_kept = pages_kept
        self._short_is_last = short_is_last
        self._pages: dict[Place, asyncio.Task[tuple[list[Message], Place]]] = {}
        super().__init__()

    @abstractmethod
    async def read(self, start: Place) -> tuple[Sequence[tuple[object, str]], Place]:
        """Returns a page of items, each with its cursor, and where to resume."""

    async def refresh(self) -> bool:
        self._pages.clear()
        return True

    async def follow(self, place: Place) -> Messages:
        while True:
            seen = self.revision
            # Followers at the same place share one read.
            if place not in self._pages:
                if len(self._pages) >= self._pages_kept:
                    del self._pages[next(iter(self._pages))]
                self._pages[place] = asyncio.create_task(paced(self._field, self._messages(place)))
            messages, place = await asyncio.shield(self._pages[place])
            if messages:
                yield messages
            if not messages or (len(messages) < _PAGE and self._short_is_last):
                await self.passed(seen)

    async def _messages(self, start: Place) -> tuple[list[Message], Place]:
        try:
            items, end = await self.read(start)
        except StoreDown:
            return [], start
        messages = []
        for item, cursor in items:
            start_of_frame = f'{{"cursor":"{cursor}","{self._field}":'.encode()
            messages.append(message(msgspec.json.encode(item), start_of_frame, cursor))
        return messages, end


class ResultsTopic(FeedTopic[Positions]):
    def __init__(self, store: Store, wanted: Wanted) -> None:
        self._store = store
        self._wanted = wanted
        pages_kept = _WHOLE_PAGES_KEPT if wanted.with_events else _PAGES_KEPT
        super().__init__("result", pages_kept, short_is_last=wanted == Wanted())

    async def read(self, start: Positions) -> tuple[Sequence[tuple[object, str]], Positions]:
        found, end = await read_results(self._store, start, _PAGE, self._wanted)
        return [(result, cursor_of(self._store, after)) for result, after in found], end


class ChangesTopic(FeedTopic[Bookmark]):
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        super().__init__("change", _PAGES_KEPT, short_is_last=True)

    def patience(self) -> float:
        """No signal tells of an operator's action."""
        return _LOOK_SECONDS

    async def read(self, start: Bookmark) -> tuple[Sequence[tuple[object, str]], Bookmark]:
        found, end = await self._changes.read(start, _PAGE)
        return [(change, pack_cursor(after)) for change, after in found], end
