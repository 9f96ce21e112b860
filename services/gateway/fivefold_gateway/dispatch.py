"""Sends commands to their partitions in parcels, and hands each answer to whoever waits for it."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable

import structlog

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.eventstore import queue
from fivefold.eventstore.queue import Answer, CommandBatch, QueuedCommand
from fivefold.games.commands import Command
from fivefold.runtime import logs, metrics
from fivefold.store import leases
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.opening import Store
from fivefold_gateway.pacing import give_way
from fivefold_gateway.vitals import Vitals

Done = Callable[[Answer], None]

_GRACE_SECONDS = 0.5
_PROBE_SECONDS = 2.0
_OVERLOADED = "The server has more commands than it can take. Send it again in a moment."
_UNKNOWN = "No answer came in time. Send it again with the same idempotency key."

_COMMANDS = metrics.counter(
    "fivefold_gateway_commands",
    "Commands answered.",
    "outcome",
    ("ok", "unavailable", "outcome_unknown", "internal"),
)
_SECONDS = metrics.histogram(
    "fivefold_gateway_command_seconds", "From taking a command to its answer."
)

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, store: Store, vitals: Vitals, capacity: int) -> None:
        self.name = leases.new_name()
        self.closing = False
        self.listening = asyncio.Event()
        """Set while answers can reach this gateway."""
        self._store = store
        self._vitals = vitals
        self._capacity = capacity
        self._tickets = itertools.count(1)
        self._waiting: dict[int, tuple[Done, QueuedCommand, float]] = {}
        self._outboxes: list[list[QueuedCommand]] = [[] for _ in range(store.partitions)]
        self._wanted = [asyncio.Event() for _ in range(store.partitions)]
        self._due: deque[tuple[float, list[int]]] = deque()
        self._log_all = logs.debugging()

    def send(
        self, game: str, player: str, mark: bytes, command: Command | None, keyed: bool, done: Done
    ) -> None:
        """Calls `done` exactly once, later; or raises `Refusal` and takes nothing."""
        if trouble := self._trouble():
            if command is not None:
                _COMMANDS.labels("unavailable").inc()
            raise Refusal("unavailable", trouble)
        order = QueuedCommand(next(self._tickets), game, player, mark, command, keyed)
        self._waiting[order.ticket] = (done, order, time.monotonic())
        partition = ids.partition_of(game)
        outbox = self._outboxes[partition]
        if not outbox:
            self._wanted[partition].set()
        outbox.append(order)

    def take_answers(self, message: bytes) -> None:
        self._deliver(queue.decode_answers(message))

    async def probe(self) -> None:
        """Raises `Refusal` unless every partition answers."""
        answers: asyncio.Queue[Answer] = asyncio.Queue()
        for partition in range(self._store.partitions):
            self.send(f"{partition:02x}", "", b"", None, False, answers.put_nowait)
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                for _ in range(self._store.partitions):
                    if (answer := await answers.get()).code:
                        raise Refusal("unavailable", answer.body.decode())
        except TimeoutError:
            raise Refusal("unavailable", "A partition's worker does not answer.") from None

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for partition in range(self._store.partitions):
                tasks.create_task(self._ship(partition))
            while True:
                await asyncio.sleep(0.25)
                while self._due and self._due[0][0] < time.monotonic():
                    self._fail(self._due.popleft()[1], "outcome_unknown", _UNKNOWN)

    async def drain(self, seconds: float) -> None:
        """Takes no more commands, and gives those under way this long to be answered."""
        self.closing = True
        give_up = time.monotonic() + seconds
        while self._waiting and time.monotonic() < give_up:
            await asyncio.sleep(0.01)
        self._fail(list(self._waiting), "outcome_unknown", _UNKNOWN)

    def _trouble(self) -> str:
        if self.closing:
            return "This gateway is stopping. Send it again in a moment."
        if not self.listening.is_set():
            return "The store cannot be reached. Send it again in a moment."
        if not self._vitals.has_workers:
            return "No game service runs, or the store takes no writes. Send it again in a moment."
        return _OVERLOADED if len(self._waiting) >= self._capacity else ""

    async def _ship(self, partition: int) -> None:
        # One parcel at a time keeps a game's commands in order, and lets the next one fill up.
        outbox, wanted = self._outboxes[partition], self._wanted[partition]
        life = queue.COMMAND_LIFE_MS
        while True:
            if not outbox:
                wanted.clear()
                await wanted.wait()
            give_way()
            orders = outbox[: queue.MAX_BATCH_COMMANDS]
            del outbox[: queue.MAX_BATCH_COMMANDS]
            tickets = [order.ticket for order in orders]
            # By the time a sender is told that the outcome is unknown, it can no longer change.
            self._due.append((time.monotonic() + life / 1000 + _GRACE_SECONDS, tickets))
            parcel = CommandBatch(self.name, self._store.clock.now() + life, orders)
            try:
                if not await queue.enqueue(self._store, partition, parcel):
                    self._fail(tickets, "unavailable", _OVERLOADED)
            except StoreError as error:
                reason = public_reason(error)
                if not (isinstance(error, StoreDown) and error.maybe_applied):
                    self._fail(tickets, "unavailable", reason)
                self._fail([order.ticket for order in outbox], "unavailable", reason)
                outbox.clear()

    def _fail(self, tickets: list[int], code: str, detail: str) -> None:
        body = detail.encode()
        self._deliver(Answer(ticket, code, body) for ticket in tickets if ticket in self._waiting)

    def _deliver(self, answers: Iterable[Answer]) -> None:
        now, outcomes = time.monotonic(), []
        for answer in answers:
            waiting = self._waiting.pop(answer.ticket, None)
            if waiting is None:
                continue
            done, order, began = waiting
            try:
                done(answer)
            except Exception:
                log.exception(
                    "could not deliver an answer", command=ids.command_id(order.idempotency_hash)
                )
            if order.command is None:
                continue
            outcomes.append(answer.code or "ok")
            _SECONDS.observe(now - began)
            if answer.milestone or self._log_all:
                (log.info if answer.milestone else log.debug)(
                    "command answered",
                    command=ids.command_id(order.idempotency_hash),
                    type=type(order.command).__name__,
                    game=order.game,
                    player=order.player,
                    outcome=outcomes[-1],
                )
        metrics.count(_COMMANDS, outcomes)


def public_reason(error: StoreError) -> str:
    """What a client may know of a store's trouble: never its address."""
    known = isinstance(error, StoreDown) and error.explained
    return f"{error if known else 'The store cannot be reached.'} Send it again in a moment."
