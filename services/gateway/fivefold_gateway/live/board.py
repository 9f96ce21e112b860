"""A board, and the board again whenever it looks different."""

import msgspec

from fivefold import times
from fivefold.features.changes import PAST
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message
from fivefold_gateway.reads import boards

_POLLS_A_SECOND = 100


class Watched:
    """The boards that have a topic, so that a signal need not look at every one."""

    def __init__(self, store: Store) -> None:
        self.count = 0
        self._store = store
        self._topics: dict[str, set[Topic]] = {}
        self.dated: set[Topic] = set()
        """Those that name a day, week or month, and have had rows."""

    def add(self, name: str, topic: Topic) -> None:
        self._topics.setdefault(name, set()).add(topic)
        self.count += 1

    def remove(self, name: str, topic: Topic) -> None:
        self._topics[name].remove(topic)
        self.dated.discard(topic)
        if not self._topics[name]:
            del self._topics[name]
        self.count -= 1

    def showing(self, board: str) -> list[Topic]:
        if board == PAST:
            return list(self.dated)
        kind, _, period = board.partition("/")
        found = list(self._topics.get(board, ()))
        for running in times.RUNNING:
            topics = self._topics.get(f"{kind}/{running}")
            if topics and boards.resolve(self._store, running) == period:
                found += topics
        return found


class BoardTopic(Topic):
    pause_per_follower = 0.0001

    def __init__(self, store: Store, watched: Watched, name: str, limit: int) -> None:
        self._store = store
        self._watched = watched
        self._name, self._limit = name, limit
        self._period = name.partition("/")[2]
        self._frame_start = f'{{"watch":"{name}","board":'.encode()
        self._latest = Message(b"", b"")
        self._players: list[str] = []
        watched.add(name, self)
        super().__init__()

    def close(self) -> None:
        self._watched.remove(self._name, self)
        super().close()

    def patience(self) -> float:
        # Anybody can name thousands of empty boards, and polling only makes up for a lost signal.
        usual = max(super().patience(), self._watched.count / _POLLS_A_SECOND)
        if self._period not in times.RUNNING:
            return usual
        ends = times.period_end(boards.resolve(self._store, self._period), self._store.time_zone)
        return min(usual, ((ends or 0) - self._store.clock.now() + 5) / 1000)

    async def refresh(self) -> bool:
        board = await boards.read_top(self._store, self._name, self._limit, self._players)
        self._players = [row.player.id for row in board.items]
        if board.total and self._period[:1].isdigit():
            self._watched.dated.add(self)
        before, self._latest = self._latest, message(msgspec.json.encode(board), self._frame_start)
        return self._latest != before

    async def follow(self) -> Messages:
        seen = 0
        while True:
            await self.passed(seen)
            seen = self.revision
            yield [self._latest]
