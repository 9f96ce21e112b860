"""A game's events, each once and in order."""

import msgspec

from fivefold.games import history
from fivefold.games.events import Ending, Opening
from fivefold.games.publish import public_event
from fivefold.store.opening import Store
from fivefold_gateway.live.topic import Message, Messages, Topic, message

_BURST = 100


class GameTopic(Topic):
    def __init__(self, store: Store, game: str) -> None:
        self._store = store
        self._game = game
        self._opening: Opening | None = None
        self._messages: list[Message] = []
        self._ended = False
        super().__init__()

    def follows_a_move(self) -> bool:
        return bool(self._messages)

    async def refresh(self) -> bool:
        known = len(self._messages)
        events = await history.read_events(self._store, self._game, known)
        for version, event in enumerate(events, known + 1):
            if isinstance(event, Opening):
                self._opening = event
            assert self._opening
            data = msgspec.json.encode(public_event(self._game, self._opening, version, event))
            self._messages.append(message(data, b'{"event":', str(version)))
            self._ended = isinstance(event, Ending)
        return bool(events)

    async def follow(self, after: int) -> Messages:
        """Ends after the game's last event."""
        while True:
            if due := self._messages[after : after + _BURST]:
                after += len(due)
                yield due
            elif self._ended:
                return
            else:
                await self.passed(self.revision)
