"""A board, and the board again whenever it looks different."""

import msgspec

from fivefold import times
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message
from fivefold_gateway.reads import boards


class BoardTopic(Topic):
    pause_per_follower = 0.0001

    def __init__(self, store: Store, name: str, limit: int) -> None:
        self._store = store
        self._name, self._limit = name, limit
        self._kind, self._period = name.split("/")
        self._frame_start = f'{{"watch":"{name}","board":'.encode()
        self._latest = Message(b"", b"")
        super().__init__()

    def shows(self, board: str) -> bool:
        return board == f"{self._kind}/{boards.resolve(self._store, self._period)}"

    def patience(self) -> float:
        if self._period not in times.RUNNING:
            return super().patience()
        ends = times.period_end(boards.resolve(self._store, self._period), self._store.time_zone)
        return min(super().patience(), ((ends or 0) - self._store.clock.now() + 5) / 1000)

    async def refresh(self) -> bool:
        board = await boards.read_top(self._store, self._name, self._limit)
        before, self._latest = self._latest, message(msgspec.json.encode(board), self._frame_start)
        return self._latest != before

    async def follow(self) -> Messages:
        seen = 0
        while True:
            await self.passed(seen)
            seen = self.revision
            yield [self._latest]
