"""Commands on their way to the game service, and the replies on their way back.

A gateway sends all that it gathered for a partition as one parcel, which is one stream entry.
"""

import msgspec
from msgspec import Struct

from fivefold.games.commands import Command
from fivefold.store import keys
from fivefold.store.link import Script
from fivefold.store.opening import Store

COMMAND_LIFE_MS = 5000
MAX_BATCH_COMMANDS = 250
MAX_QUEUED_BATCHES = 1000

_ENQUEUE = Script(__file__, "enqueue")
_DEPTH = Script(__file__, "depth")


class QueuedCommand(Struct, array_like=True, gc=False):
    """A command with its sender. Without a command it only asks whether anyone is listening."""

    ticket: int
    game: str
    player: str
    idempotency_hash: bytes
    command: Command | None
    keyed: bool = False
    """The key is the client's own, so the command may come again."""


class CommandBatch(Struct, array_like=True, gc=False):
    gateway: str
    deadline: int
    orders: list[QueuedCommand]


class Answer(Struct, array_like=True, gc=False):
    ticket: int
    code: str
    """A refusal's code, or empty."""
    body: bytes
    """The game as JSON, ready to be sent on; or the refusal's detail."""
    milestone: bool = False
    """The command began or ended something, so it is worth a log line."""


encode = msgspec.msgpack.Encoder().encode
decode_parcel = msgspec.msgpack.Decoder(CommandBatch).decode
decode_answers = msgspec.msgpack.Decoder(list[Answer]).decode


async def enqueue(store: Store, partition: int, parcel: CommandBatch) -> bool:
    """False if the queue is full."""
    home = keys.PARTITIONS[partition]
    args = (MAX_QUEUED_BATCHES, len(parcel.orders), encode(parcel))
    return bool(await store.link.run(_ENQUEUE, [home.commands, home.cursor], args))


async def depth(store: Store, partition: int) -> int:
    names = [keys.PARTITIONS[partition].commands]
    return int(await store.link.run(_DEPTH, names, [MAX_QUEUED_BATCHES]))
