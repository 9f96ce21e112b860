"""Takes a backup of the store that a command's options name, once or on a schedule."""

import asyncio
import time
from contextlib import suppress

import structlog

from fivefold import times
from fivefold.store import keys, meta
from fivefold.store.errors import StoreDown, StoreError
from fivefold.store.opening import Store
from fivefold_ops.backup import adding, remains, saving
from fivefold_ops.backup.amounts import Saved
from fivefold_ops.backup.folder import Folder
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files, output
from fivefold_ops.settings import acting
from fivefold_ops.settings.store_options import Options, operator_store

_RETRY_SECONDS = 300

log = structlog.get_logger()


async def to_file(file: str, given: Options) -> Saved:
    async with operator_store(given, check_archive=False, allow_older=True) as store:
        logs = await remains.logs_of(store)
        if logs.lacks:
            if files.would_replace(file):
                raise CannotRun(
                    f"{logs.cause.rstrip('.')}. A backup without the archive never replaces"
                    f" another, and {file} exists. Name a new file to save what Redis has."
                )
            output.warning(logs.cause)
        with (
            files.writing(file, force=given["force"], secret=True) as sink,
            output.bar("Saving") as progress,
        ):
            await _record(store, given)
            saved = await saving.save(store, logs, sink, file, progress)
        if not logs.lacks:
            await _note_good(store, saved)
        return saved


async def into_folder(folder: Folder, given: Options) -> Saved:
    async with (
        folder.held_for_writing(),
        operator_store(given, check_archive=False, allow_older=True) as store,
    ):
        if (logs := await remains.logs_of(store)).lacks:
            raise CannotRun(
                f"{logs.cause.rstrip('.')}. A folder takes only whole backups. To save what Redis"
                " has, name a new file in place of --into."
            )
        # Hourly entries would bury the others, and the record never leaves Redis.
        if given["reason"] or not folder.backups():
            await _record(store, given)
        with output.bar("Saving") as progress:
            saved = await adding.add(store, folder, given["keep"], progress)
        await _note_good(store, saved)
        return saved


async def on_schedule(folder: Folder, given: Options, seconds: int) -> None:
    """The first is due that long after the folder's newest, so restarts change nothing."""
    newest = folder.backups()[-1:]
    age = time.time() - newest[0].at / 1000 if newest else seconds
    pause = min(seconds - age, seconds)
    while True:
        await asyncio.sleep(pause)
        began = time.monotonic()
        try:
            saved = await into_folder(folder, given)
        except (CannotRun, StoreError, OSError) as error:
            log.error("the backup failed", reason=str(error))
            await _note_failure(given, str(error))
            pause = min(seconds, _RETRY_SECONDS)
        else:
            log.info("backed up", at=saved.at, games=saved.games, added_bytes=saved.added_bytes)
            for warning in saved.warnings:
                log.warning("the backup met damage; run `fivefold audit`", found=warning)
            pause = began + seconds - time.monotonic()


async def _record(store: Store, given: Options) -> None:
    # The backup of an older store is the way back, so its record is left as it is.
    if store.format == meta.FORMAT:
        await acting.note_reading(store, given, "backup")


async def _note_good(store: Store, saved: Saved) -> None:
    """An older store gets the note too, for after its migration. Its own release ignores it."""
    at = times.from_text(saved.at)
    # A store that takes no writes can still be backed up.
    with suppress(StoreDown):
        await meta.write_even_if_full(store.connection, "HSET", keys.META, meta.BACKED_UP_AT, at)
        await meta.write_even_if_full(store.connection, "HDEL", keys.META, meta.BACKUP_FAILURE)


async def _note_failure(given: Options, reason: str) -> None:
    """Leaves the reason for `status`, unless the store itself is the cause."""
    with suppress(CannotRun, StoreError, OSError):
        async with operator_store(given, check_archive=False) as store:
            await meta.write_even_if_full(
                store.connection, "HSET", keys.META, meta.BACKUP_FAILURE, reason
            )
