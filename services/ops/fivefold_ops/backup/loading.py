"""Restores a backup: checks the whole file, writes it, reseeds open games and rebuilds."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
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
    deliveries,
    file_format,
    games,
    histories,
    operators,
    players,
    target,
)
from fivefold_ops.backup.amounts import Restored
from fivefold_ops.backup.soundness import count_sound
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.recovery.reseeding import reseed
from fivefold_ops.settings.options import variable
from fivefold_ranking.rebuild import rebuild


class Backup(NamedTuple):
    """An open file that has been checked to its end."""

    name: str
    file: IO[bytes]
    header: file_format.Header
    chunks: int


@contextmanager
def checked(name: str) -> Iterator[Backup]:
    with files.reading(name) as given, tempfile.TemporaryFile() as spool:
        file: IO[bytes] = given
        if not given.seekable():
            shutil.copyfileobj(given, file := spool)
        chunks = file_format.read(file, name)
        header = next(chunks, None)
        if not isinstance(header, file_format.Header):
            raise CannotRun(f"{name} is damaged: it has no header.")
        if header.store_format > FORMAT:
            raise CannotRun(f"{name} is of a store with format {header.store_format}. Upgrade.")
        try:
            count = count_sound(header, chunks)
        except ValueError as flaw:
            raise file_format.damaged(name, flaw) from None
        try:
            ZoneInfo(header.time_zone)
        except (LookupError, ValueError, OSError):
            raise CannotRun(
                f"{name} needs the time zone {header.time_zone}: update tzdata."
            ) from None
        yield Backup(name, file, header, count)


def check_shape(settings: StoreSettings, backup: Backup) -> None:
    if disagreement := settings.disagreement(backup.header.partitions, backup.header.time_zone):
        flag, fixed, asked = disagreement
        raise CannotRun(
            f"{backup.name} is of a store with {flag} {fixed}, which a restore cannot change to"
            f" {asked}. Nothing was restored. Leave out {flag} and {variable(flag)}."
        )


async def restore(
    settings: StoreSettings, backup: Backup, act: Act, *, resume_deliveries: bool = False
) -> Restored:
    restored = Restored(backup.name, times.to_text(backup.header.at))
    restored.warning = (
        f"All after {restored.at} is undone: accounts that were erased since are back, bans and"
        " voids are lifted, and removed operators' tokens work. Give `fivefold reapply` a newer"
        " record."
    )
    if backup.header.lacks:
        restored.warning = f"{backup.header.lacks} {restored.warning}"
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
        restored.accounts = await players.restore(
            store, file_format.read(backup.file, backup.name), playing
        )
        await run_steps(store, backup.header.store_format)
        await note(store, act, "restore", restored.at)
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


async def _put_history(store: Store, backup: Backup, restored: Restored) -> set[str]:
    """Gives the players of open games."""
    playing: set[str] = set()
    with output.bar("Restoring") as progress:
        for number, chunk in enumerate(file_format.read(backup.file, backup.name)):
            progress(number, backup.chunks)
            if isinstance(
                chunk, file_format.SideLog | file_format.Checkpoints | file_format.Source
            ):
                restored.plain += await histories.restore(store, chunk)
            elif isinstance(chunk, file_format.Actions | file_format.Operators):
                await operators.restore(store, chunk)
            elif isinstance(chunk, file_format.Outbox):
                await deliveries.restore(store, chunk)
            elif isinstance(
                chunk, file_format.LogPage | file_format.Challenges | file_format.Games
            ):
                playing |= await games.restore(store, chunk, restored)
    return playing
