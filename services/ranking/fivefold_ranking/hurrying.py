"""Has a new best card written to the boards at once, without the feed's pause.

Each write costs an fsync, during which no move commits. So all other entries wait for the feed.
"""

from collections.abc import Mapping

from fivefold.engine.subscription import Follower
from fivefold.features.boards.best_cards import Wanted, cards_in
from fivefold.features.games import history, keys
from fivefold.store.opening import Store
from fivefold.store.signals import Listener, Listening

_CARDS_KEPT = 20_000


class Hurrying:
    def __init__(self, store: Store, followers: Mapping[str, Follower]) -> None:
        """`followers` are the boards', by the stream that each follows."""
        self._store = store
        self._followers = followers
        self._best: dict[Wanted, int] = {}
        """The best scores signalled so far. After a void one is too high, which costs a pause."""

    async def run(self) -> None:
        await Listener(self._store.connection, {keys.RESULTS_CHANNEL: self.take}, Listening()).run()

    def take(self, signal: bytes) -> None:
        entry = history.decode_log_entry(signal)
        if len(self._best) > _CARDS_KEPT:
            self._best.clear()
        better = {
            wanted: row.score
            for wanted, row in cards_in(entry, self._store.time_zone)
            if row.score > self._best.get(wanted, -1)
        }
        self._best |= better
        # A site in another database of the same server may have more partitions.
        if better and (follower := self._followers.get(keys.partition_of(entry.game).log)):
            follower.hurry()
