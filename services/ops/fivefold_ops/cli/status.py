"""`fivefold status` and `fivefold dead-letters`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import rich_click as click
from msgspec import Struct
from rich.filesize import decimal

from fivefold import times
from fivefold.eventstore import dead_letters, queue
from fivefold.games import keys as game_keys
from fivefold.games.commands import Command
from fivefold.status import Status, read_status
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import options
from fivefold_ops.settings.options import option


@click.command()
@options.store
def status(**given: Any) -> None:
    """Shows partitions, workers, queues, lag, dead letters, memory and durability."""
    found = runner.on_store(given, read_status)
    output.result(found, *_tell(found))


def _tell(found: Status) -> Iterator[object]:
    yield (
        f"Format {found.format}, time zone {found.time_zone}, generation {found.generation},"
        f" {counted(len(found.game_workers), 'game worker')},"
        f" {counted(len(found.ranking_workers), 'ranking worker')}."
    )
    yield ""
    yield output.table(
        (
            "partition",
            "game worker",
            "ranking worker",
            "queued",
            "log",
            "lag",
            "dead",
            "open games",
        ),
        map(msgspec.structs.astuple, found.partitions),
    )
    for server in found.servers:
        limit = f"of {decimal(server.max_memory)}" if server.max_memory else "with no limit"
        yield ""
        yield f"{server.product} {server.version} at {server.address}"
        replicas = counted(server.replicas, "replica")
        yield f"  memory {decimal(server.used_memory)} {limit}, {replicas}"
        yield (
            f"  appendonly {'yes' if server.append_only else 'no'},"
            f" appendfsync {server.append_fsync or 'hidden'},"
            f" maxmemory-policy {server.eviction or 'hidden'}"
        )
    yield from (f"Warning: {warning}." for warning in found.warnings)


class Letter(Struct):
    id: str
    partition: int
    at: str
    reason: str
    game: str | None
    player: str | None
    command: str | None
    content: bytes


@click.group("dead-letters")
def letters() -> None:
    """Lists and discards commands that could not be read or handled."""


@letters.command("list")
@options.store
def list_letters(**given: Any) -> None:
    """Lists dead letters, oldest first."""
    found = runner.on_store(given, _read_letters)
    rows = [(one.id, one.at, one.game, one.player, one.command, one.reason) for one in found]
    table = output.table(("id", "time", "game", "player", "command", "reason"), rows)
    output.result({"items": found}, table if found else "There are no dead letters.")


@letters.command()
@click.argument("named", nargs=-1, metavar="[ID]...")
@option("--all", "Discard every dead letter.", "everything", is_flag=True)
@options.store
def discard(named: tuple[str, ...], everything: bool, **given: Any) -> None:
    """Discards dead letters by their ids, or --all."""
    if bool(named) == everything:
        raise CannotRun("Name the dead letters to discard, or give --all, but not both.")

    async def drop(store: Store) -> int:
        known = {letter.id: letter.partition for letter in await _read_letters(store)}
        wanted = {name.strip() for name in named} or known.keys()
        if unknown := sorted(wanted - known.keys()):
            raise CannotRun(f"There is no dead letter {unknown[0]!r}. Nothing was discarded.")
        count = 0
        for partition in {known[name] for name in wanted}:
            entries = [name.partition("/")[2] for name in wanted if known[name] == partition]
            count += await dead_letters.discard(store, game_keys.PARTITIONS[partition], entries)
        return count

    count = runner.on_store(given, drop)
    output.result({"discarded": count}, f"Discarded {counted(count, 'dead letter')}.")


async def _read_letters(store: Store) -> list[Letter]:
    found = []
    for partition in range(store.partitions):
        for entry, letter in (
            await dead_letters.read(store, game_keys.PARTITIONS[partition])
        ).items():
            sender: tuple[str | None, str | None, str | None] = (None, None, None)
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                order = msgspec.msgpack.decode(letter.content, type=queue.QueuedCommand[Command])
                sender = (order.id, order.player or None, repr(order.command))
            place = (f"{partition}/{entry}", partition, times.to_text(letter.at))
            found.append(Letter(*place, letter.reason, *sender, letter.content))
    return sorted(found, key=lambda one: one.at)


COMMANDS = (status, letters)
