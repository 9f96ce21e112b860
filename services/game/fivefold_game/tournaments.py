"""Tournaments as an aggregate."""

from collections.abc import Collection, Mapping, Sequence

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.engine.queue import QueuedCommand
from fivefold.features.tournaments import history
from fivefold.features.tournaments.commands import Command
from fivefold.features.tournaments.decide import Context, decide
from fivefold.features.tournaments.events import Event
from fivefold.features.tournaments.state import Tournament, evolve, fold
from fivefold.store.opening import Store


class Tournaments:
    partition = history.PARTITION
    commands = Command
    when_due = None
    owns = staticmethod(history.is_id)
    evolve = staticmethod(evolve)
    encode = staticmethod(streams.encode)

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed: set[str] = set()

    async def load(self, wanted: Collection[str]) -> Mapping[str, Tournament | Exception]:
        return await history.read_many(self._store, wanted, confirmed=False)

    async def prepare(
        self, commands: list[QueuedCommand[Command]], states: Mapping[str, Tournament]
    ) -> None:
        self._changed.clear()

    def decide(self, state: Tournament, queued: QueuedCommand[Command], now: int) -> list[Event]:
        assert queued.command
        context = Context(queued.player, now, self._store.partitions, queued.idempotency_hash)
        return decide(state, queued.command, context)

    def rewind(self, state: Tournament, version: int) -> Tournament:
        return fold(state.id, state.history[:version])

    def reply(self, state: Tournament) -> bytes:
        """A large one would make each command slow, so whoever wants it reads it."""
        return b""

    def record(
        self, state: Tournament, events: Sequence[Event], command: bytes, writes: Writes
    ) -> bool:
        history.record(state, events, writes)
        self._changed.add(state.id)
        return True

    def finish(self, writes: Writes) -> None:
        writes.messages += [(history.CHANNEL, one.encode()) for one in self._changed]

    def forget(self) -> None:
        """It remembers nothing."""
