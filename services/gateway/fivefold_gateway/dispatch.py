"""The gateway's sender. It refuses early what no worker could answer, and counts what it sends."""

import asyncio
from typing import Any

import structlog

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.engine.idempotency import command_id
from fivefold.engine.queue import Answer, QueuedCommand
from fivefold.engine.sender import Answered, Sender
from fivefold.features.games import keys as game_keys
from fivefold.runtime import logs, metrics
from fivefold.store.opening import Store
from fivefold_gateway.pacing import give_way
from fivefold_gateway.store_health import StoreHealth

_PROBE_SECONDS = 2.0

_COMMANDS = metrics.counter(
    "fivefold_gateway_commands",
    "Commands answered.",
    "outcome",
    ("ok", "unavailable", "outcome_unknown", "internal"),
)
_SECONDS = metrics.Histogram(
    "fivefold_gateway_command_seconds", "From taking a command to its answer."
)

log = structlog.get_logger()


class Dispatcher(Sender):
    def __init__(self, store: Store, store_health: StoreHealth, capacity: int) -> None:
        super().__init__(store, capacity)
        self._partitions = game_keys.PARTITIONS[: store.partitions]
        self._store_health = store_health
        self.closing = False
        self._log_all = logs.debugging()

    async def probe(self) -> None:
        """Raises `Refusal` unless every partition of games answers."""
        answers: asyncio.Queue[Answer] = asyncio.Queue()
        for partition in self._partitions:
            self.send(partition, "", "", b"", None, False, answers.put_nowait)
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                for _ in self._partitions:
                    if (answer := await answers.get()).code:
                        raise Refusal("unavailable", answer.body.decode())
        except TimeoutError:
            raise Refusal("unavailable", "A partition's worker does not answer.") from None

    async def drain(self, seconds: float) -> None:
        self.closing = True
        await super().drain(seconds)

    def trouble(self, command: object) -> str:
        if self.closing:
            return "This gateway is stopping. Send it again in a moment."
        if (trouble := super().trouble(command)) or self._store_health.has_workers:
            return trouble
        return "No game service runs, or the store takes no writes. Send it again in a moment."

    def on_turned_away(self, queued: QueuedCommand[Any]) -> None:
        if queued.command is not None:
            _COMMANDS.labels("unavailable").inc()

    def on_shipping(self) -> None:
        give_way()

    def on_answered(self, answered: Answered) -> None:
        metrics.count(_COMMANDS, [answer.code or "ok" for _, answer, _ in answered])
        _SECONDS.observe(*[seconds for _, _, seconds in answered])
        for queued, answer, _ in answered:
            if answer.milestone or self._log_all:
                (log.info if answer.milestone else log.debug)(
                    "command answered",
                    command=command_id(queued.idempotency_hash),
                    type=type(queued.command).__name__,
                    **ids.for_log(queued.id),
                    player=queued.player,
                    outcome=answer.code or "ok",
                )
