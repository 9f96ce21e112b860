"""Keeps one partition's uptime, and puts off the claims that an outage has moved."""

from msgspec.structs import replace

from fivefold.engine import schedule
from fivefold.engine.commit import Writes
from fivefold.features.games import uptime
from fivefold.features.games.clocks import Uptime
from fivefold.features.games.keys import CLOCKS_CHANNEL, GamePartition
from fivefold.features.games.state import Game
from fivefold.store.opening import Store

_STORED_EVERY_MS = 100


class Timekeeper:
    def __init__(self, store: Store, partition: GamePartition) -> None:
        self.uptime = Uptime()
        self._store = store
        self._partition = partition
        self._stored: Uptime | None = None
        self._put_off: dict[str, int] = {}
        self._has_set_clock = False

    async def prepare(self, is_alive: bool) -> None:
        """Called before each batch. `is_alive` says that players can reach the partition."""
        store = self._store
        self._put_off, self._has_set_clock = {}, False
        if self._stored is None:
            self.uptime = self._stored = await uptime.read(store, self._partition)
        if not is_alive:
            return
        # Gateways send no heartbeat while no clock runs, so that silence is no outage.
        if self.uptime.is_down(store.clock.now()) and not await uptime.may_have_clocks(
            store, self._partition, self.uptime
        ):
            self.uptime = replace(self.uptime, seen=0, outages=())
        self.uptime = self.uptime.alive(store.clock.now())

    def set_due(self, writes: Writes, game: Game) -> None:
        """Schedules the end of a game's offer or turn, or takes it off the schedule."""
        schedule.set_due(writes, self._partition, game.id, game.due_at)
        if game.status == "playing" and game.due_at:
            self._note_clock(game.due_at)

    def put_off(self, game: Game, now: int) -> None:
        """Postpones a claim that came too early. An outage that is not over counts up to now."""
        if claims_at := game.claims_at(self.uptime.alive(now).outages):
            self._put_off[game.id] = claims_at + 1
            self._note_clock(claims_at + 1)

    def finish(self, writes: Writes) -> None:
        assert self._stored is not None
        if self._has_set_clock:
            writes.messages.append((CLOCKS_CHANNEL, self._partition.name.encode()))
        if self._has_set_clock or abs(self.uptime.seen - self._stored.seen) >= _STORED_EVERY_MS:
            uptime.write(writes, self._partition, self.uptime, self._stored)
            self._stored = self.uptime
        for game, at in self._put_off.items():
            # A move in the same batch has set a later time.
            if (self._partition.schedule, game) not in writes.members:
                schedule.set_due(writes, self._partition, game, at)

    def clear_cache(self) -> None:
        self._stored = None

    def _note_clock(self, due_at: int) -> None:
        self._has_set_clock = True
        self.uptime = replace(self.uptime, last_due=max(due_at, self.uptime.last_due))
