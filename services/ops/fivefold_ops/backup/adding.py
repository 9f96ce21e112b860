"""Adds a backup to a folder: a copy of what is in Redis, and the history that is new."""

from collections.abc import AsyncIterator
from contextlib import suppress

from msgspec.structs import replace

from fivefold import times
from fivefold.features.moderation import keys
from fivefold.store import identity, meta
from fivefold.store.opening import Store
from fivefold_ops.backup import moment, saving, sharing
from fivefold_ops.backup.amounts import Kept, Saved, Tally
from fivefold_ops.backup.folder import (
    ASLEEP,
    HISTORY,
    REDIS,
    Folder,
    Manifest,
    NewBackup,
    Part,
    Taken,
)
from fivefold_ops.backup.moment import Moment
from fivefold_ops.backup.remains import Logs
from fivefold_ops.backup.saving import Page
from fivefold_ops.io.output import Advance
from fivefold_ops.settings.backups import DEFAULT_KEEP

FILE_BYTES = 16 * 2**20


async def add(store: Store, folder: Folder, keep: int | None, progress: Advance) -> Saved:
    """The folder must be held for writing."""
    folder.check_is_for(store.id)
    folder.sweep()
    newest = folder.newest()
    # A command that leaves the number out must not delete what another was told to keep.
    keep = keep or max(DEFAULT_KEEP, newest[1].keep if newest else 0)
    try:
        now = await moment.read(store)
        now = now._replace(header=replace(now.header, in_folder=True))
        saved = await _write(store, folder, now, newest, keep, progress)
    except BaseException:
        # What it has written may be what fills the disk.
        with suppress(OSError):
            folder.sweep()
        raise
    before = folder.backups()
    folder.keep_newest(keep)
    left = folder.backups()
    saved.kept = Kept(len(left), times.to_text(left[0].at), deleted=len(before) - len(left))
    return saved


async def _write(
    store: Store,
    folder: Folder,
    now: Moment,
    newest: tuple[Taken, Manifest] | None,
    keep: int,
    progress: Advance,
) -> Saved:
    new, logs, tally = NewBackup(folder, store.id, now.version), Logs(store), Tally()
    with new.writing(REDIS) as (redis, writer):
        async for chunk in saving.in_redis(store, now, tally):
            writer.write(chunk)
        at = store.clock.now()
        history, asleep, slept, last_read = await sharing.inherit(store, folder, now, newest)
        after = {log: number for log, (number, _) in sharing.positions(history).items()}
        pages = saving.pages(store, logs, now, after, progress)
        history = sharing.merged(folder, new, history) + await _write_parts(new, HISTORY, pages)
        pages = saving.asleep(store, now, slept)
        asleep = sharing.merged(folder, new, asleep) + await _write_parts(new, ASLEEP, pages)
        for part in (*history, *asleep):
            tally.add(part.tally)
        async for chunk in saving.left_out(store, logs, now, tally):
            writer.write(chunk)
    skipped = await store.connection.read_hash(keys.SKIPPED)
    # A store that was emptied meanwhile has answered every read with nothing.
    await identity.check(store)
    manifest = Manifest(
        store_format=store.format,
        epoch=meta.epoch_of(store.epochs),
        redis=redis,
        history=history,
        asleep=asleep,
        slept=[one.slept for one in now.snapshots],
        keep=keep,
        last_read=last_read,
        skipped=sorted(map(bytes.decode, skipped)),
    )
    new.finish(manifest, at)
    saved = Saved.of(str(folder.path), times.to_text(at), tally)
    saved.added_bytes = new.added_bytes
    return saved


async def _write_parts(new: NewBackup, kind: str, pages: AsyncIterator[Page]) -> list[Part]:
    parts, page = [], await anext(pages, None)
    while page:
        with new.writing(kind) as (part, writer):
            while page:
                for chunk in page.chunks:
                    writer.write(chunk)
                part.ends |= {log: sharing.position_of(last) for log, last in page.ends.items()}
                part.tally.add(page.tally)
                page = await anext(pages, None)
                if writer.size >= FILE_BYTES:
                    break
        parts.append(part)
    return parts
