"""A game's events."""

from fivefold.api.events import Event
from fivefold.features.games import history
from fivefold.features.games.events import Ending, Opening
from fivefold.features.games.publish import public_event
from fivefold.store.opening import Store
from fivefold_gateway.live.events import EventsTopic


class GameTopic(EventsTopic):
    def __init__(self, store: Store, game: str) -> None:
        self._store = store
        self._game = game
        self._opening: Opening | None = None
        super().__init__()

    def follows_a_move(self) -> bool:
        return self._opening is not None

    async def read(self, after: int) -> tuple[list[Event], bool]:
        if not (events := await history.read_events(self._store, self._game, after)):
            return [], False
        if isinstance(events[0], Opening):
            self._opening = events[0]
        assert self._opening
        numbered = enumerate(events, after + 1)
        public = [public_event(self._game, self._opening, *one) for one in numbered]
        return public, isinstance(events[-1], Ending)
