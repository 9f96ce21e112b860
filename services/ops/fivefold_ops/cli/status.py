"""`fivefold status` and `fivefold dead-letters`."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec
import rich_click as click
from rich.filesize import decimal

from fivefold import dead_letters, declared
from fivefold.engine import reports
from fivefold.status.reading import read_status
from fivefold.status.report import Status
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.io.output import counted
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import operator_store

_SETTING = {True: "yes", False: "no", None: "hidden"}


@click.command()
@option("--wait", "First wait until every job has caught up with what is stored.", is_flag=True)
@options.store
def status(wait: bool, **given: Any) -> None:
    """Shows partitions, workers, queues, jobs, dead letters, memory and durability."""

    async def read() -> tuple[Status, dict[str, str]]:
        # A lost archive is one of the warnings.
        async with operator_store(given, check_archive=False) as store:
            if wait:
                await reports.until_caught_up(store, ("game", "ranking"))
            nouns = {one.name: queue.open.noun for one, queue in declared.queues(store).items()}
            return await read_status(store), nouns

    found, nouns = runner.run(read())
    output.result(found.as_json(), *_tell(found, nouns))


def _tell(found: Status, nouns: dict[str, str]) -> Iterator[object]:
    yield (
        f"Format {found.format}, time zone {found.time_zone},"
        f" {counted(len(found.game_workers), 'game worker')},"
        f" {counted(len(found.ranking_workers), 'ranking worker')},"
        f" {counted(len(found.delivery_workers), 'delivery worker')}."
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
    yield ""
    for name, one in found.queues.items():
        yield (
            f"{counted(one.open, nouns[name])}, with {one.queue_depth:,} queued and"
            f" {one.dead_letters:,} dead, on {one.game_worker or 'no game worker'}."
        )
    yield ""
    rows = ((one.name, one.generation, one.lag) for one in found.subscriptions)
    yield output.table(("subscription", "generation", "lag"), rows)
    if found.jobs:
        yield ""
        yield output.table(
            ("job", "service", "workers", "state"),
            (
                (job.name, job.service, len(job.workers), "stopped" if job.stopped else "running")
                for job in found.jobs
            ),
        )
    archive = found.archive
    asleep = next(filter(None, (one.fields.get("sleeping_games") for one in found.figures)), 0)
    yield ""
    yield (
        "The archive is off, so ended games stay in Redis."
        if archive.url == "off"
        else (
            f"Archive {archive.url}: {counted(archive.games, 'game')} and"
            f" {counted(archive.log_entries, 'log entry', 'log entries')} have left Redis,"
            f" {archive.waiting:,} wait, with {counted(len(archive.archivers), 'archiver')}."
            f" Sleeping games: {asleep:,}."
        )
    )
    yield (
        "There has been no backup."
        if found.backup_age_seconds is None
        else f"The last good backup is {timedelta(seconds=int(found.backup_age_seconds))} old."
    )
    for server in found.servers:
        limit = f"of {decimal(server.max_memory)}" if server.max_memory else "with no limit"
        yield ""
        yield f"{server.product} {server.version} at {server.address}"
        replicas = counted(server.replicas, "replica")
        yield f"  memory {decimal(server.used_memory)} {limit}, {replicas}"
        yield (
            f"  appendonly {_SETTING[server.append_only]},"
            f" appendfsync {server.append_fsync or 'hidden'},"
            f" maxmemory-policy {server.eviction or 'hidden'}"
        )
    yield from (f"Warning: {warning}." for warning in found.warnings)


@click.group("dead-letters")
def letters() -> None:
    """Lists and discards commands that could not be read or handled."""


@letters.command("list")
@options.store
def list_letters(**given: Any) -> None:
    """Lists dead letters, oldest first."""
    found = runner.on_store(given, dead_letters.read)
    rows = [(one.id, one.at, one.game, one.player, one.command, one.reason) for one in found]
    table = output.table(("id", "time", "game", "player", "command", "reason"), rows)
    output.result({"items": found}, table if found else "There are no dead letters.")


@letters.command()
@click.argument("named", nargs=-1, metavar="[ID]...")
@option("--all", "Discard every dead letter.", "everything", is_flag=True)
@acting.reason
@options.store
def discard(named: tuple[str, ...], everything: bool, **given: Any) -> None:
    """Discards dead letters by their ids, or --all."""
    if bool(named) == everything:
        raise CannotRun("Name the dead letters to discard, or give --all, but not both.")

    async def drop(store: Store) -> int:
        return await dead_letters.discard(store, acting.act_of(given), named)

    count = runner.on_store(given, drop)
    output.result({"discarded": count}, f"Discarded {counted(count, 'dead letter')}.")


COMMANDS = (status, letters)
