"""Restores a backup: checks the whole file, writes it, reseeds open games and rebuilds."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from fivefold import times
from fivefold.engine.subscription import UnknownEntry
from fivefold.features.deliveries import pause
from fivefold.features.moderation import archived
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.record import note
from fivefold.migrations import links
from fivefold.migrations.running import run_steps
from fivefold.store.meta import FORMAT
from fivefold.store.opening import Store, StoreSettings
from fivefold_ops.backup import (
    choosing,
    deliveries,
    file_format,
    games,
    histories,
    operators,
    players,
    reapplying,
    target,
)
from fivefold_ops.backup.amounts import Restored
from fivefold_ops.backup.file_format import Chunk
from fivefold_ops.backup.folder import Folder, is_folder
from fivefold_ops.backup.soundness import count_sound
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.recovery.reseeding import reseed
from fivefold_ops.settings.options import variable
from fivefold_ranking.rebuild import rebuild


class Backup(NamedTuple):
    """A backup whose files have been checked to their ends."""

    name: str
    at: int
    header: file_format.Header
    chunks: int
    read: Callable[[], Iterator[Chunk]]
    read_accounts: Callable[[], Iterator[Chunk]]
    """Reads at least the chunks of accounts."""
    read_later: Callable[[], reapplying.Later] | None = None
    """For a folder, reads the actions that only later backups have."""


@contextmanager
def checked(name: str, at: int | None = None) -> Iterator[Backup]:
    """Opens a file, or the newest backup in a folder from no later than `at`."""
    with _in_folder(Folder(name), at) if is_folder(name) else _in_file(name) as backup:
        if at is not None and backup.at > at:
            raise CannotRun(
                f"{name} is from {times.to_text(backup.at)}, which is after {times.to_text(at)}."
            )
        yield backup


@contextmanager
def _in_file(name: str) -> Iterator[Backup]:
    with files.rereading(name) as file:
        read = partial(file_format.read, file, name)
        header, count = _check(name, read())
        if header.in_folder:
            raise CannotRun(f"{name} is only a part of a backup. Name the whole folder.")
        yield Backup(name, header.at, header, count, read, read)


@contextmanager
def _in_folder(folder: Folder, at: int | None) -> Iterator[Backup]:
    with folder.held_for_reading():
        taken, manifest = choosing.choose(folder, at)
        read = partial(choosing.read, folder, manifest)
        header, count = _check(str(taken.path), read())
        yield Backup(
            name=str(folder.path),
            at=taken.at,
            header=header,
            chunks=count,
            read=read,
            read_accounts=partial(folder.read, manifest.redis.file),
            read_later=partial(reapplying.in_folder, folder, taken),
        )


def _check(name: str, chunks: Iterator[Chunk]) -> tuple[file_format.Header, int]:
    """Returns the header, and how many chunks follow it."""
    header = next(chunks, None)
    if not isinstance(header, file_format.Header):
        raise CannotRun(
            f"{name} has no header: it is damaged, or only a part of a folder of backups."
        )
    if header.store_format > FORMAT:
        raise CannotRun(f"{name} is of a store with format {header.store_format}. Upgrade.")
    try:
        count = count_sound(header, chunks)
    except ValueError as flaw:
        raise file_format.damaged(name, flaw) from None
    try:
        ZoneInfo(header.time_zone)
    except (LookupError, ValueError, OSError):
        raise CannotRun(f"{name} needs the time zone {header.time_zone}: update tzdata.") from None
    return header, count


def check_shape(settings: StoreSettings, backup: Backup) -> None:
    if disagreement := settings.disagreement(backup.header.partitions, backup.header.time_zone):
        flag, fixed, asked = disagreement
        raise CannotRun(
            f"{backup.name} is of a store with {flag} {fixed}, which a restore cannot change to"
            f" {asked}. Nothing was restored. Leave out {flag} and {variable(flag)}."
        )


async def restore(
    settings: StoreSettings,
    backup: Backup,
    act: Act,
    *,
    later: reapplying.Later | None = None,
    resume_deliveries: bool = False,
) -> Restored:
    """Of the `later` actions, it reapplies the erasures and bans before any service can start."""
    restored = Restored(backup.name, times.to_text(backup.at))
    restored.warning = f"{backup.header.lacks} {_undone(backup, restored.at, later)}".strip()
    async with target.claim(settings, backup.header) as store:
        # First of all, since a delivery service may be running.
        await pause.begin(store)
        playing = await _put_history(store, backup, restored)
        # Before any token works, so that nobody throws with a seed from the file.
        with output.bar("Reseeding") as progress:
            reseeded = await reseed(store, progress)
        restored.reseeded, restored.not_reseeded = reseeded.reseeded, reseeded.failed
        await links.put_back(store, backup.header.links)
        restored.plain += links.count(backup.header.links)
        restored.accounts = await players.restore(store, backup.read_accounts(), playing)
        await run_steps(store, backup.header.store_format)
        await note(store, act, "restore", restored.at)
        if later:
            done = await reapplying.reapply(store, act, later.erasures_and_bans(), dry_run=False)
            restored.reapplied, restored.skipped = done.reapplied, done.skipped
        await archived.catch_up(store)
        with output.bar("Rebuilding") as progress:
            try:
                await rebuild(store, progress)
            except UnknownEntry as unknown:
                output.warning(f"Boards and profiles were not rebuilt. {unknown}")
        if resume_deliveries:
            await pause.resume(store, act)
            restored.deliveries_paused = False
    return restored


def _undone(backup: Backup, at: str, later: reapplying.Later | None) -> str:
    if not later:
        return (
            f"All after {at} is undone: accounts that were erased since are back, bans and voids"
            " are lifted, and removed operators' tokens work. Give `fivefold reapply` a newer"
            " record."
        )
    return (
        f"All after {at} is undone, but for the erasures and bans that the folder knows of. Voids,"
        " unbans and the removal of operators are among what"
        f" `fivefold reapply {shlex.quote(backup.name)}` does again. For actions since the folder's"
        " last backup, give `reapply` a newer record."
    )


async def _put_history(store: Store, backup: Backup, restored: Restored) -> set[str]:
    """Gives the players of open games."""
    playing: set[str] = set()
    with output.bar("Restoring") as progress:
        for number, chunk in enumerate(backup.read()):
            progress(number, backup.chunks)
            match chunk:
                case file_format.SideLog() | file_format.Checkpoints() | file_format.Source():
                    restored.plain += await histories.restore(store, chunk)
                case file_format.Actions() | file_format.Operators():
                    await operators.restore(store, chunk)
                case file_format.Outbox():
                    await deliveries.restore(store, chunk)
                case file_format.LogPage() | file_format.Challenges() | file_format.Games():
                    playing |= await games.restore(store, chunk, restored)
    return playing
