"""The feed of results."""

import asyncio

import msgspec

from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message
from fivefold_gateway.pacing import paced
from fivefold_gateway.reads.results import Positions, Wanted, cursor_of, read_results

_PAGE = 100
_PAGES_KEPT = 32
_WHOLE_PAGES_KEPT = 2


class ResultsTopic(Topic):
    pause_per_follower = 0.0001

    def __init__(self, store: Store, wanted: Wanted) -> None:
        self._store = store
        self._wanted = wanted
        self._pages: dict[Positions, asyncio.Task[tuple[list[Message], Positions]]] = {}
        super().__init__()

    async def refresh(self) -> bool:
        self._pages.clear()
        return True

    async def follow(self, positions: Positions) -> Messages:
        while True:
            seen = self.revision
            # Followers at the same position share one read.
            if positions not in self._pages:
                if len(self._pages) >= (
                    _WHOLE_PAGES_KEPT if self._wanted.with_events else _PAGES_KEPT
                ):
                    del self._pages[next(iter(self._pages))]
                self._pages[positions] = asyncio.create_task(
                    paced("results", self._read(positions))
                )
            messages, positions = await asyncio.shield(self._pages[positions])
            if messages:
                yield messages
            if not messages or (len(messages) < _PAGE and self._wanted == Wanted()):
                await self.passed(seen)

    async def _read(self, start: Positions) -> tuple[list[Message], Positions]:
        try:
            results, end = await read_results(self._store, start, _PAGE, self._wanted)
        except StoreDown:
            return [], start
        messages = []
        for result, positions in results:
            cursor = cursor_of(self._store, positions)
            start_of_frame = b'{"cursor":"%s","result":' % cursor.encode()
            messages.append(message(msgspec.json.encode(result), start_of_frame, cursor))
        return messages, end
