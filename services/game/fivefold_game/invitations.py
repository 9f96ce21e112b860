"""Invitations as an aggregate."""

from collections.abc import Collection, Mapping, Sequence

from fivefold.engine import streams
from fivefold.engine.commit import Writes
from fivefold.engine.queue import QueuedCommand
from fivefold.features.invitations import history
from fivefold.features.invitations.commands import Command, Expire
from fivefold.features.invitations.decide import decide
from fivefold.features.invitations.events import Event
from fivefold.features.invitations.state import Invitation, evolve, fold
from fivefold.store.opening import Store


class Invitations:
    partition = history.PARTITION
    commands = Command
    when_due = Expire()
    owns = staticmethod(history.is_id)
    evolve = staticmethod(evolve)
    encode = staticmethod(streams.encode)

    def __init__(self, store: Store) -> None:
        self._store = store

    async def load(self, wanted: Collection[str]) -> Mapping[str, Invitation | Exception]:
        return await history.read_many(self._store, wanted, confirmed=False)

    async def prepare(
        self, commands: list[QueuedCommand[Command]], states: Mapping[str, Invitation]
    ) -> None:
        """Its decisions need nothing from outside."""

    def decide(self, state: Invitation, queued: QueuedCommand[Command], now: int) -> list[Event]:
        assert queued.command
        return decide(state, queued.command, queued.player, now, queued.idempotency_hash)

    def rewind(self, state: Invitation, version: int) -> Invitation:
        return fold(state.id, state.history[:version])

    def reply(self, state: Invitation) -> bytes:
        return streams.encode(state.history)

    def record(
        self, state: Invitation, events: Sequence[Event], command: bytes, writes: Writes
    ) -> bool:
        history.record(state, writes)
        return True

    def finish(self, writes: Writes) -> None:
        """Nobody watches an invitation."""

    def forget(self) -> None:
        """It remembers nothing."""
