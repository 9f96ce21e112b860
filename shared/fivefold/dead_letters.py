"""The dead letters of every partition, as an operator sees them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from fivefold import declared, times
from fivefold.api import fields
from fivefold.api.fields import doc
from fivefold.api.problems import Refusal
from fivefold.engine import dead_letters
from fivefold.engine.queue import QueuedCommand
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.store.opening import Store


class Letter(Struct):
    id: fields.Id
    partition: Annotated[int | None, doc("Its number; null for those that hold no games.")]
    at: fields.At
    reason: Annotated[str, doc("Why it was set aside.")]
    game: Annotated[str | None, doc("The id of the game, or of whatever else it was for.")]
    player: fields.PlayerId | None
    command: Annotated[str | None, doc("The command, if it could be read.")]
    content: Annotated[bytes, doc("The command as it was queued, in base64.")]


async def read(store: Store) -> list[Letter]:
    """Returns the dead letters of every queue, oldest first."""
    found = []
    for partition, queue in declared.queues(store).items():
        for entry, letter in (await dead_letters.read(store, partition)).items():
            game, player, command = _sender(letter.content, queue.commands)
            found.append(
                Letter(
                    id=f"{partition.name}/{entry}",
                    partition=partition.number,
                    at=times.to_text(letter.at),
                    reason=letter.reason,
                    game=game,
                    player=player,
                    command=command,
                    content=letter.content,
                )
            )
    return sorted(found, key=lambda one: one.at)


async def discard(store: Store, act: Act, named: Iterable[str]) -> int:
    """Deletes the named dead letters, or all of them if none is named."""
    known = {letter.id for letter in await read(store)}
    wanted = {name.strip() for name in named} or known
    if unknown := sorted(wanted - known):
        raise Refusal(
            "not_found", f"There is no dead letter {unknown[0]!r}. Nothing was discarded."
        )
    if wanted:
        await record.note(store, act, "discard_dead_letters", " ".join(sorted(wanted)))
    count, parts = 0, [name.partition("/") for name in wanted]
    for partition in declared.queues(store):
        entries = [entry for name, _, entry in parts if name == partition.name]
        count += await dead_letters.discard(store, partition, entries)
    return count


def _sender(content: bytes, commands: Any) -> tuple[str | None, str | None, str | None]:
    kind: Any = QueuedCommand[commands]
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        queued: QueuedCommand[object] = msgspec.msgpack.decode(content, type=kind)
        return queued.id, queued.player or None, repr(queued.command)
    return None, None, None
