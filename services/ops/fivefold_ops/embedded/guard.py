"""Watches the disk and the files under the embedded store's running server."""

import asyncio
import shutil
from contextlib import suppress

import structlog

from fivefold.features.players import scrubbing
from fivefold.runtime.logs import LogOnce
from fivefold.runtime.ticks import until_tick
from fivefold.store import keys, rewriting
from fivefold.store.connection import Connection
from fivefold.store.errors import StoreError
from fivefold_ops.embedded import inspection, last_seen, manifest
from fivefold_ops.embedded.folder import Folder

_LOOK_SECONDS = 0.25
_FILES_SECONDS = 1.0
_AMPLE_BYTES = 2 * 2**30
"""More than is written between two looks at the files, so the disk needs no look of its own."""
_LAST_LOOK_SECONDS = 120

log = structlog.get_logger()


class Guard:
    """Stops the server's writes while they would not be safe on disk."""

    def __init__(self, folder: Folder, min_free_disk: int) -> None:
        self.disk_is_full = False
        self._folder = folder
        self._min_free_disk = min_free_disk
        self._has_ample_room = False
        self._files_are_lost = False
        self._applied: dict[str, str] = {}
        self._inodes: dict[str, int] = {}
        self._log_once = LogOnce("cannot look after the store's files; trying again")

    def settings_at_start(self) -> dict[str, str]:
        self._check_disk()
        self._files_are_lost, self._inodes = False, {}
        self._applied = self._settings()
        return self._applied

    async def run(self, connection: Connection) -> None:
        """The connection stays open, so it reaches the server even if the socket is deleted."""
        while True:
            await self._look(connection, at_files=True)
            while not self._has_ample_room and until_tick(_FILES_SECONDS) > _LOOK_SECONDS:
                await asyncio.sleep(_LOOK_SECONDS)
                await self._look(connection, at_files=False)
            await asyncio.sleep(until_tick(_FILES_SECONDS))

    async def _look(self, connection: Connection, *, at_files: bool) -> None:
        with suppress(OSError):
            self._check_disk()
        try:
            await self._apply(connection)
            if at_files:
                await self._keep_files_whole(connection)
                await self._update_notes(connection)
        except (StoreError, OSError) as error:
            self._log_once.warn(error)

    async def look_last(self, connection: Connection) -> None:
        """Leaves the files whole, and without erased accounts."""
        try:
            async with asyncio.timeout(_LAST_LOOK_SECONDS):
                await self._keep_files_whole(connection)
                if not self.disk_is_full:
                    await scrubbing.scrub(connection)
                await self._update_notes(connection)
        except (StoreError, OSError) as error:
            log.warning("could not put the store's files in order", reason=str(error))

    async def _keep_files_whole(self, connection: Connection) -> None:
        if not self._files_are_lost and self._loss():
            # The server may be in the middle of replacing them.
            await asyncio.sleep(_LOOK_SECONDS)
            if loss := self._loss():
                log.error("the store has lost a file; no writes until it is rewritten", reason=loss)
                self._files_are_lost = True
        if self._files_are_lost:
            await self._apply(connection)
            await rewriting.rewrite(connection, connection.topology.primaries[0])
            if loss := self._loss():
                raise StoreError(f"After a rewrite, {loss}.")
            log.info("wrote the store's files again")
            self._files_are_lost = False
            await self._apply(connection)

    async def _update_notes(self, connection: Connection) -> None:
        await self._note_what_is_held(connection)
        await self._drop_torn_ends(connection)

    def _loss(self) -> str:
        """What the next start would find wrong, or would miss without knowing."""
        try:
            inspection.check_files(self._folder)
            if not (parts := manifest.listed(self._folder.journal)):
                return f"{manifest.NAME} is missing"
            name = parts[-1].name
            inode = (self._folder.journal / name).stat().st_ino
        except inspection.Lost as lost:
            return lost.what
        except OSError as error:
            return str(error)
        # The server writes on to the file that it has open, whichever now has its name.
        return "" if self._inodes.setdefault(name, inode) == inode else f"{name} has been replaced"

    async def _note_what_is_held(self, connection: Connection) -> None:
        with suppress(OSError):
            sizes = last_seen.sizes(self._folder)
            # The server answers only after it has synced all that it had written by now.
            store = await connection.one(keys.META, "HGET", keys.META, "id")
            before = last_seen.read(self._folder)
            seen = last_seen.LastSeen(store.decode() if store else before.store, sizes)
            if seen != before and not self._loss():
                last_seen.write(self._folder, seen)

    async def _drop_torn_ends(self, connection: Connection) -> None:
        """Deletes the saved torn ends, which may hold an account that has been erased since."""
        for path in self._folder.store.glob("torn-end-*"):
            if path.stat().st_mtime < await scrubbing.scrubbed_at(connection):
                path.unlink()

    def _check_disk(self) -> None:
        free = shutil.disk_usage(self._folder.store).free
        self._has_ample_room = free > self._min_free_disk + _AMPLE_BYTES
        if self.disk_is_full != (free < self._min_free_disk):
            self.disk_is_full = not self.disk_is_full
            if self.disk_is_full:
                log.error("the disk is nearly full; the store takes no writes", free_bytes=free)
            else:
                log.info("the disk has room again; the store takes writes", free_bytes=free)

    def _settings(self) -> dict[str, str]:
        # Redis exits when a write to its file fails. Asking for a replica that it does not have
        # makes it refuse writes instead, and go on serving reads.
        return {
            "min-replicas-to-write": "1" if self.disk_is_full or self._files_are_lost else "0",
            "auto-aof-rewrite-percentage": "0" if self.disk_is_full else "100",
        }

    async def _apply(self, connection: Connection) -> None:
        if (wanted := self._settings()) != self._applied:
            words = [word for setting in wanted.items() for word in setting]
            await connection.one(keys.META, "CONFIG", "SET", *words)
            self._applied = wanted
