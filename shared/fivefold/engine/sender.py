"""Queues commands in batches, and hands each answer to whoever waits for it."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

import structlog

from fivefold.api.problems import STATUS, Refusal
from fivefold.engine import mailbox, queue
from fivefold.engine.full_store import frees_room
from fivefold.engine.idempotency import SERVER, command_id, idempotency_hash
from fivefold.engine.partition import Partition
from fivefold.engine.queue import Answer, CommandBatch, QueuedCommand
from fivefold.runtime.tasks import stop
from fivefold.store import keys, leases
from fivefold.store.errors import StoreDown, StoreError, public_reason
from fivefold.store.opening import Store
from fivefold.store.signals import Listener, Listening

Done = Callable[[Answer], None]
Answered = list[tuple[QueuedCommand[Any], Answer, float]]
"""Commands with their answers, and the seconds that each took."""

_GRACE_SECONDS = 0.5
_LOOK_SECONDS = 0.25
_SUBSCRIBE_SECONDS = 3
_OVERLOADED = "The server has more commands than it can take. Send it again in a moment."
_UNKNOWN = "No answer came in time. Send it again with the same idempotency key."

log = structlog.get_logger()


class Sender:
    """Queues commands. `run` must be running, and a `Listener` must feed `take_answers`."""

    def __init__(self, store: Store, capacity: int = 5000) -> None:
        self.name = leases.new_sender_name(store)
        self.channel = keys.replies_channel(self.name)
        self.listening = Listening()
        """Set while answers can reach this sender."""
        self.store = store
        self._capacity = capacity
        self._tickets = itertools.count(1)
        self._waiting: dict[int, tuple[Done, QueuedCommand[Any], float]] = {}
        self._outboxes: dict[Partition, list[QueuedCommand[Any]]] = {}
        self._wanted: dict[Partition, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._due: deque[tuple[float, list[int]]] = deque()
        self._shipped = asyncio.Event()

    def send(
        self,
        partition: Partition,
        aggregate_id: str,
        player: str,
        hashed: bytes,
        command: object,
        keyed: bool,
        done: Done,
    ) -> None:
        """Calls `done` exactly once, later; or raises `Refusal` and takes nothing."""
        queued = QueuedCommand(next(self._tickets), aggregate_id, player, hashed, command, keyed)
        if trouble := self.trouble(command):
            self.on_turned_away(queued)
            raise Refusal("unavailable", trouble)
        self._waiting[queued.ticket] = (done, queued, time.monotonic())
        if (outbox := self._outboxes.get(partition)) is None:
            outbox, self._wanted[partition] = [], asyncio.Event()
            self._outboxes[partition] = outbox
            self._begin(self._ship(partition))
        if not outbox:
            self._wanted[partition].set()
        outbox.append(queued)

    async def ask(
        self,
        partition: Partition,
        aggregate_id: str,
        player: str,
        command: object,
        key: str,
        namespace: bytes = SERVER,
        *,
        hashed_as: object = None,
    ) -> bytes:
        """The reply. Raises `Refusal`. The key is the server's own, unless `namespace` is empty.

        `hashed_as` is the part of the command that a repeat must have too, if not all of it.
        """
        hashed = idempotency_hash(player, aggregate_id, key, hashed_as or command, namespace)
        answer = Awaited()
        self.send(partition, aggregate_id, player, hashed, command, False, answer)
        return await answer.reply()

    def take_answers(self, message: bytes) -> None:
        self._deliver(queue.decode_answers(message))

    async def run(self) -> None:
        try:
            while await self._shipped.wait():
                await asyncio.sleep(max(self._due[0][0] - time.monotonic(), _LOOK_SECONDS))
                while self._due and self._due[0][0] < time.monotonic():
                    self._fail(self._due.popleft()[1], "outcome_unknown", _UNKNOWN)
                if not self._due:
                    self._shipped.clear()
        finally:
            for task in self._tasks:
                task.cancel()

    async def drain(self, seconds: float) -> None:
        """Gives the commands under way this long to be answered."""
        give_up = time.monotonic() + seconds
        while self._waiting and time.monotonic() < give_up:
            await asyncio.sleep(0.01)
        self._fail(list(self._waiting), "outcome_unknown", _UNKNOWN)

    def trouble(self, command: object) -> str:
        """Says why the command cannot be taken just now, or nothing if it can."""
        if not (self.listening.is_set() or frees_room(command)):
            return public_reason(self.listening.trouble)
        return _OVERLOADED if len(self._waiting) >= self._capacity else ""

    def on_turned_away(self, queued: QueuedCommand[Any]) -> None:
        """Called for each command that is turned away, so that a subclass can count it."""

    def on_shipping(self) -> None:
        """Called as each batch is queued, so that a subclass can count it."""

    def on_answered(self, answered: Answered) -> None:
        """Called as answers arrive, so that a subclass can count them."""

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _collect(self, partition: Partition, address: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(queue.COMMAND_LIFE_MS / 1000 + _GRACE_SECONDS):
                self.take_answers(await mailbox.collect(self.store, partition, address))

    async def _ship(self, partition: Partition) -> None:
        # One batch at a time keeps an aggregate's commands in order, and lets the next fill up.
        outbox, wanted = self._outboxes[partition], self._wanted[partition]
        life = queue.COMMAND_LIFE_MS
        while True:
            if not outbox:
                wanted.clear()
                await wanted.wait()
            self.on_shipping()
            commands = outbox[: queue.MAX_BATCH_COMMANDS]
            del outbox[: queue.MAX_BATCH_COMMANDS]
            tickets = [queued.ticket for queued in commands]
            # By the time a sender is told that the outcome is unknown, it can no longer change.
            self._due.append((time.monotonic() + life / 1000 + _GRACE_SECONDS, tickets))
            self._shipped.set()
            batch = CommandBatch(self.name, self.store.clock.store_now() + life, commands)
            if not self.listening.is_set() and all(frees_room(one.command) for one in commands):
                batch.sender = mailbox.address(batch.deadline, self.name, tickets[0])
            try:
                if not await queue.enqueue(self.store, partition, batch):
                    self._fail(tickets, "unavailable", _OVERLOADED)
                elif batch.sender != self.name:
                    self._begin(self._collect(partition, batch.sender))
            except StoreError as error:
                if not (isinstance(error, StoreDown) and error.maybe_applied):
                    tickets.clear()
                    outbox[:0] = commands
                self._turn_away(outbox, commands, error)
            except Exception:
                log.exception("could not queue a batch", partition=partition.name)

    def _turn_away(
        self, outbox: list[QueuedCommand[Any]], tried: list[QueuedCommand[Any]], error: StoreError
    ) -> None:
        """Refuses what waits. Commands that free room first get a try in a batch of their own."""
        is_refused = isinstance(error, StoreDown) and error.explained
        retries = is_refused and not all(frees_room(queued.command) for queued in tried)
        refused = [one.ticket for one in outbox if not (retries and frees_room(one.command))]
        outbox[:] = [one for one in outbox if retries and frees_room(one.command)]
        self._fail(refused, "unavailable", public_reason(error))

    def _fail(self, tickets: list[int], code: str, detail: str) -> None:
        body = detail.encode()
        self._deliver(Answer(ticket, code, body) for ticket in tickets if ticket in self._waiting)

    def _deliver(self, answers: Iterable[Answer]) -> None:
        now, answered = time.monotonic(), []
        for answer in answers:
            if (waiting := self._waiting.pop(answer.ticket, None)) is None:
                continue
            done, queued, began = waiting
            try:
                done(answer)
            except Exception:
                command = command_id(queued.idempotency_hash)
                log.exception("could not deliver an answer", command=command)
            if queued.command is not None:
                answered.append((queued, answer, now - began))
        self.on_answered(answered)


class Awaited:
    """A `Done` for a caller who would rather await."""

    def __init__(self) -> None:
        self._future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()

    def __call__(self, answer: Answer) -> None:
        if not self._future.done():
            self._future.set_result(answer)

    async def reply(self) -> bytes:
        """Raises `Refusal`."""
        answer = await self._future
        if answer.code:
            raise Refusal(answer.code, answer.body.decode())
        return answer.body


def is_retryable(refusal: Refusal) -> bool:
    """Whether the same command could get another answer in a moment."""
    return STATUS[refusal.code] > 500


@asynccontextmanager
async def sending(store: Store) -> AsyncIterator[Sender]:
    """A sender with a listener of its own, for a process that has no other."""
    sender = Sender(store)
    listener = Listener(store.connection, {sender.channel: sender.take_answers}, sender.listening)
    tasks = [asyncio.create_task(part.run()) for part in (sender, listener)]
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SUBSCRIBE_SECONDS):
                await sender.listening.wait()
        yield sender
    finally:
        await stop(*tasks)
