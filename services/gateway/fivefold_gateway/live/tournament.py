"""A tournament's events."""

from fivefold.api.tournaments import TournamentEvent
from fivefold.features.moderation.tournaments import public_events
from fivefold.features.tournaments import history
from fivefold.features.tournaments.events import Ending
from fivefold.store.opening import Store
from fivefold_gateway.live.events import EventsTopic


class TournamentTopic(EventsTopic):
    frame_start = b'{"tournament_event":'
    pause_per_follower = 0.0001

    def __init__(self, store: Store, tournament: str) -> None:
        self._store = store
        self._tournament = tournament
        super().__init__()

    async def read(self, after: int) -> tuple[list[TournamentEvent], bool]:
        events = await history.read_events(self._store, self._tournament, after)
        public = await public_events(self._store, self._tournament, events, after)
        return public, any(isinstance(event, Ending) for event in events)
