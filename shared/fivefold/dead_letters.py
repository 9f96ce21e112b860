"""The dead letters of every partition, as an operator sees them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api.problems import Refusal
from fivefold.eventstore import dead_letters
from fivefold.eventstore.queue import QueuedCommand
from fivefold.games import commands as games
from fivefold.invitations import commands as invitations
from fivefold.invitations.history import HOME as INVITATIONS
from fivefold.operators import record
from fivefold.operators.actions import Act
from fivefold.pools import commands as pools
from fivefold.pools.history import HOME as POOLS
from fivefold.status import all_partitions
from fivefold.store.opening import Store
from fivefold.tournaments import commands as tournaments
from fivefold.tournaments.history import HOME as TOURNAMENTS

_COMMANDS = {
    INVITATIONS: invitations.Command,
    POOLS: pools.Command,
    TOURNAMENTS: tournaments.Command,
}


class Letter(Struct):
    id: str
    partition: int | None
    """None for those that hold no games. Then `id` names it, and `game` is its aggregate's id."""
    at: str
    reason: str
    game: str | None
    player: str | None
    command: str | None
    content: bytes


async def read(store: Store) -> list[Letter]:
    """Oldest first."""
    found = []
    for partition in all_partitions(store):
        number = int(partition.name) if partition.name.isdecimal() else None
        for entry, letter in (await dead_letters.read(store, partition)).items():
            place = (f"{partition.name}/{entry}", number, times.to_text(letter.at))
            sender = _sender(letter.content, _COMMANDS.get(partition, games.Command))
            found.append(Letter(*place, letter.reason, *sender, letter.content))
    return sorted(found, key=lambda one: one.at)


async def discard(store: Store, act: Act, named: Iterable[str]) -> int:
    """With none named, all of them."""
    known = {letter.id for letter in await read(store)}
    wanted = {name.strip() for name in named} or known
    if unknown := sorted(wanted - known):
        raise Refusal(
            "not_found", f"There is no dead letter {unknown[0]!r}. Nothing was discarded."
        )
    if wanted:
        await record.note(store, act, "discard_dead_letters", " ".join(sorted(wanted)))
    count, places = 0, [name.partition("/") for name in wanted]
    for partition in all_partitions(store):
        entries = [entry for name, _, entry in places if name == partition.name]
        count += await dead_letters.discard(store, partition, entries)
    return count


def _sender(content: bytes, commands: Any) -> tuple[str | None, str | None, str | None]:
    kind: Any = QueuedCommand[commands]
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        queued: QueuedCommand[object] = msgspec.msgpack.decode(content, type=kind)
        return queued.id, queued.player or None, repr(queued.command)
    return None, None, None
