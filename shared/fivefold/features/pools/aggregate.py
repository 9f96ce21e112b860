"""The pools as one aggregate. A batch reads only the searches that its commands name."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.engine.queue import QueuedCommand
from fivefold.features.pools import history
from fivefold.features.pools.commands import Command, players_of
from fivefold.features.pools.decide import decide
from fivefold.features.pools.events import Event
from fivefold.features.pools.state import Searches, evolve, players_in
from fivefold.store.opening import Store


class Lobby(Struct):
    """The pools' state for one batch. It has no history, so it is not cached."""

    id: str
    searches: Searches = {}
    asker: str = ""
    before: Searches = {}
    """The searches that the command being decided names."""
    history: tuple[()] = ()
    ended: bool = False


class Pools:
    partition = history.PARTITION
    commands = Command
    when_due = None
    encode = staticmethod(streams.encode)

    def __init__(self, store: Store) -> None:
        self._store = store

    def owns(self, name: str) -> bool:
        return name == self.partition.name

    async def load(self, wanted: Collection[str]) -> Mapping[str, Lobby]:
        return {name: Lobby(name) for name in wanted}

    async def prepare(
        self, commands: list[QueuedCommand[Command]], states: Mapping[str, Lobby]
    ) -> None:
        named = (players_of(one.command, one.player) for one in commands if one.command)
        for lobby in states.values():
            lobby.searches = await history.read(self._store, set[str]().union(*named))

    def decide(self, lobby: Lobby, queued: QueuedCommand[Command], now: int) -> list[Event]:
        assert queued.command
        named = lobby.searches.keys() & players_of(queued.command, queued.player)
        lobby.asker, lobby.before = queued.player, {one: lobby.searches[one] for one in named}
        return decide(lobby.searches, queued.command, queued.player, now)

    def evolve(self, lobby: Lobby, event: Event) -> None:
        evolve(lobby.searches, event)

    def rewind(self, lobby: Lobby, version: int) -> Lobby:
        return lobby

    def reply(self, lobby: Lobby) -> bytes:
        search = lobby.searches.get(lobby.asker) or lobby.before.get(lobby.asker)
        return streams.encode(search) if search else b""

    def write(self, lobby: Lobby, events: Sequence[Event], command: bytes, writes: Writes) -> bool:
        touched = players_in(events[-1])
        before, after = (
            {player: searches[player] for player in touched if player in searches}
            for searches in (lobby.before, lobby.searches)
        )
        writes.update(history.derived(before, 0), history.derived(after, events[-1].at))
        return False

    def finish(self, writes: Writes) -> None:
        """A player hears of a match from its game."""

    def clear_cache(self) -> None:
        """It remembers nothing."""
