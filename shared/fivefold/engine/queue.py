"""Commands on their way to a partition's worker, and the answers on their way back.

A sender queues all that it has gathered for a partition as one batch, which is one stream entry.
"""

from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct

from fivefold.engine.full_store import EvenIfFull, frees_room
from fivefold.engine.partition import Partition
from fivefold.engine.streams import Entry
from fivefold.store.connection import Script
from fivefold.store.opening import Store

C = TypeVar("C")

COMMAND_LIFE_MS = 5000
MAX_BATCH_COMMANDS = 250
MAX_QUEUED_BATCHES = 1000

_ENQUEUE = Script(__file__, "enqueue")
_ENQUEUE_EVEN_IF_FULL = EvenIfFull(__file__, "enqueue")
_DEPTH = Script(__file__, "depth")
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class QueuedCommand(Struct, Generic[C], array_like=True, gc=False):
    """A command for the aggregate `id`. Without one it only asks whether anyone is listening."""

    ticket: int
    id: str
    player: str
    idempotency_hash: bytes
    command: C | None
    keyed: bool = False
    """The key is the client's own, so the command may come again."""


class CommandBatch(Struct, Generic[C], array_like=True, gc=False):
    sender: str
    deadline: int
    commands: list[QueuedCommand[C]]


class Answer(Struct, array_like=True, gc=False):
    ticket: int
    code: str
    """A refusal's code, or empty."""
    body: bytes
    """The aggregate's reply, ready to be sent on; or the refusal's detail."""
    milestone: bool = False
    """The command began or ended something, so it is worth a log line."""


class Unreadable(NamedTuple):
    reason: str
    content: bytes
    sender: str = ""
    ticket: int = 0


class _Ticket(Struct, array_like=True):
    ticket: int


encode = msgspec.msgpack.Encoder().encode
decode_answers = msgspec.msgpack.Decoder(list[Answer]).decode


class Decoder(Generic[C]):
    """Reads a queue's entries, and saves what can be saved of a broken one."""

    def __init__(self, commands: Any) -> None:
        self._batch = msgspec.msgpack.Decoder(CommandBatch[commands]).decode
        self._command = msgspec.msgpack.Decoder(QueuedCommand[commands]).decode

    def unpack(self, entries: list[Entry]) -> tuple[list[CommandBatch[C]], list[Unreadable]]:
        batches: list[CommandBatch[C]] = []
        unreadable: list[Unreadable] = []
        for _, fields in entries:
            try:
                batches.append(self._batch(fields[-1]))
            except _UNREADABLE:
                batches += self._salvage(fields[-1], unreadable)
        return batches, unreadable

    def _salvage(self, content: bytes, unreadable: list[Unreadable]) -> list[CommandBatch[C]]:
        """A newer sender may queue a command that this worker does not know, among others."""
        try:
            sender, deadline, raws = msgspec.msgpack.decode(
                content, type=tuple[str, int, list[Raw]]
            )
            tickets = [msgspec.msgpack.decode(raw, type=_Ticket).ticket for raw in raws]
        except _UNREADABLE as error:
            unreadable.append(Unreadable(f"Not a batch of commands: {error}", content))
            return []
        commands = []
        for ticket, raw in zip(tickets, raws, strict=True):
            try:
                commands.append(self._command(raw))
            except _UNREADABLE as error:
                unreadable.append(Unreadable(f"Not a command: {error}", bytes(raw), sender, ticket))
        return [CommandBatch(sender, deadline, commands)]


async def enqueue(store: Store, partition: Partition, batch: CommandBatch[Any]) -> bool:
    """Queues a batch, or returns False if the queue is full.

    A full store takes a batch whose commands all free room.
    """
    store.connection.need_replicas(partition.commands)
    frees = all(frees_room(queued.command) for queued in batch.commands)
    script = _ENQUEUE_EVEN_IF_FULL if frees else _ENQUEUE
    args = (MAX_QUEUED_BATCHES, len(batch.commands), encode(batch))
    return bool(await store.connection.run(script, [partition.commands, partition.cursor], args))


async def depth(store: Store, partition: Partition) -> int:
    return int(await store.connection.run(_DEPTH, [partition.commands], [MAX_QUEUED_BATCHES]))
