"""Runs the embedded store's server."""

import asyncio
import os
import signal
import tempfile
import time
from asyncio.subprocess import DEVNULL, STDOUT, Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import structlog
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from fivefold.runtime.tasks import stop
from fivefold.store import keys
from fivefold.store.connection import Connection
from fivefold.store.replies import text
from fivefold_ops.embedded import inspection, journal, last_seen
from fivefold_ops.embedded.folder import Folder, locked, note
from fivefold_ops.embedded.guard import Guard
from fivefold_ops.embedded.program import find_program
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import children

SETTINGS = {
    "port": "0",
    "unixsocketperm": "700",
    "appendonly": "yes",
    "appendfsync": "always",
    # `journal` says why the server must not mend its own file.
    "aof-load-truncated": "no",
    "save": "",
    "maxmemory-policy": "noeviction",
    # A stream's last node is allocated whole, and there is a stream for every game.
    "stream-node-max-bytes": "768",
    # In a longer set a row takes three times the room, and a sleeping game keeps one for each seat.
    "zset-max-listpack-entries": "512",
    "loglevel": "warning",
}

_LONGEST_SOCKET_PATH = 100
_LOCK_WAIT_SECONDS = 3
_STOP_SECONDS = 60

log = structlog.get_logger()


class InUse(CannotRun):
    pass


class EmbeddedStore:
    def __init__(
        self,
        data: Path,
        program: Path | None = None,
        max_memory: int | None = None,
        min_free_disk: int = 0,
        *,
        may_be_empty: bool = False,
        repairs: bool = False,
    ) -> None:
        """`may_be_empty` lets a store start that has been emptied, for a restore."""
        self._may_be_empty = may_be_empty
        self._repairs = repairs
        self._folder = Folder(data)
        self.guard = Guard(self._folder, min_free_disk)
        self._program = program
        self._max_memory = _half_of_memory() if max_memory is None else max_memory

    @asynccontextmanager
    async def supervised(self, lock_wait: float = _LOCK_WAIT_SECONDS) -> AsyncIterator[str]:
        """Owns the folder and keeps its server running. Gives the store's URL."""
        folder = self._folder
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self.owned(lock_wait))
            if folder.repair_note.exists() and not self._repairs:
                raise CannotRun(
                    f"A repair of {folder.root} has not finished. Run `fivefold repair` again."
                )
            inspection.check_files(folder)
            noted = folder.program_note
            last_used = Path(noted.read_text()) if noted.exists() else None
            self._program = await find_program(self._program, last_used)
            socket = folder.store / "redis.sock"
            if len(os.fsencode(socket)) > _LONGEST_SOCKET_PATH:
                short = tempfile.TemporaryDirectory(prefix="fivefold-", dir="/tmp")
                socket = Path(stack.enter_context(short)) / socket.name
            note(folder.socket_note, str(socket))
            await stack.enter_async_context(
                children.Child("store", self._start).running(_STOP_SECONDS)
            )
            await self._check_not_emptied()
            note(noted, str(self._program))
            connection = Connection(folder.url())
            stack.push_async_callback(connection.close)
            stack.push_async_callback(self.guard.look_last, connection)
            stack.push_async_callback(stop, asyncio.create_task(self.guard.run(connection)))
            yield folder.url()

    @asynccontextmanager
    async def owned(self, wait: float = _LOCK_WAIT_SECONDS) -> AsyncIterator[None]:
        """Has the folder to itself, with no server running in it."""
        try:
            self._folder.create()
        except OSError as error:
            raise CannotRun(
                f"Cannot use {self._folder.root} as --data: {error.strerror}."
            ) from None
        give_up = time.monotonic() + wait
        while True:
            with locked(self._folder.owner_lock) as mine:
                if mine is not None:
                    await self._end_orphan()
                    yield
                    return
            if time.monotonic() >= give_up:
                raise InUse(
                    f"Another Fivefold is using {self._folder.root}. Stop it, or use other --data."
                )
            await asyncio.sleep(0.1)

    async def _end_orphan(self) -> None:
        """Stops a server that has outlived its killed owner."""
        give_up = time.monotonic() + _STOP_SECONDS
        while self._folder.running_url():
            if time.monotonic() > give_up:
                raise CannotRun(
                    f"A server without an owner still uses {self._folder.store}. End it."
                )
            await self._tell("SHUTDOWN")
            await asyncio.sleep(0.1)

    async def _start(self) -> Process:
        inspection.check_files(self._folder)
        leftovers = [*self._folder.store.glob("temp-*"), *self._folder.journal.glob("temp-*")]
        if journal.ends_in_zeros(self._folder.journal):
            self._mend()
        process = await self._launch()
        if process is None and self._mend():
            process = await self._launch()
        if process is None:
            said = text(self._folder.log.read_bytes()).strip().splitlines()[-4:]
            raise CannotRun("\n".join([f"The store's server ({self._program}) stopped:", *said]))
        await self._redo_rewrite(leftovers)
        return process

    def _mend(self) -> bool:
        if torn := inspection.torn_end(self._folder):
            kept, size = journal.cut(torn), torn.size - torn.whole
            log.warning("cut a torn end off the append-only file", bytes=size, kept_in=str(kept))
        return torn is not None

    async def _redo_rewrite(self, leftovers: list[Path]) -> None:
        """A killed rewrite leaves its draft, with accounts that may have been erased since."""
        for path in leftovers:
            path.unlink(missing_ok=True)
        if leftovers:
            log.warning("removed the files of an unfinished rewrite", files=len(leftovers))
            if not self.guard.disk_is_full:
                await self._tell("BGREWRITEAOF")

    async def _check_not_emptied(self) -> None:
        known = last_seen.read(self._folder).store
        if known and not self._may_be_empty and not await self._ask("EXISTS", keys.META):
            raise inspection.Lost(self._folder, f"it held the store {known}, and has been emptied")

    async def _launch(self) -> Process | None:
        """The server once it answers, or None if it ended before that."""
        folder = self._folder
        settings = SETTINGS | self.guard.settings_at_start()
        settings |= {
            "unixsocket": folder.socket_note.read_text(),
            "maxmemory": str(self._max_memory),
            # Ten rounds of housekeeping a second would be a fifth of an idle site's work.
            "hz": "4",
        }
        while True:
            with locked(folder.server_lock) as lock, folder.log.open("ab") as said:
                if lock is not None:
                    process = await asyncio.create_subprocess_exec(
                        str(self._program),
                        *(
                            word
                            for name, value in settings.items()
                            for word in (f"--{name}", value)
                        ),
                        cwd=folder.store,
                        stdin=DEVNULL,
                        stdout=said,
                        stderr=STDOUT,
                        pass_fds=[lock],
                        start_new_session=True,
                        preexec_fn=children.when_orphaned(signal.SIGTERM),
                    )
                    break
            # A dead server's background rewrite may still hold the lock.
            await asyncio.sleep(0.1)
        try:
            while process.returncode is None:
                if await self._tell("PING"):
                    return process
                await asyncio.sleep(0.02)
        except asyncio.CancelledError:
            await children.stop(process)
            raise
        return None

    async def _tell(self, *command: str) -> bool:
        with suppress(RedisError, OSError):
            await self._ask(*command)
            return True
        return False

    async def _ask(self, *command: str) -> Any:
        url, once = self._folder.url(), Retry(NoBackoff(), 0)
        async with Redis.from_url(url, retry=once, socket_timeout=2) as redis:
            return await redis.execute_command(*command)  # type: ignore[no-untyped-call]


@asynccontextmanager
async def borrow(data: Path, program: Path | None, create: bool) -> AsyncIterator[str]:
    """The folder's store: its owner's if it has one, or else one that runs while this lasts."""
    folder, embedded = Folder(data), EmbeddedStore(data, program, may_be_empty=create)
    if not create and not folder.has_run():
        raise CannotRun(f"There is no store in {data}. Give the right --data, or --redis-url.")
    async with AsyncExitStack() as stack:
        while True:
            try:
                url = await stack.enter_async_context(embedded.supervised(0))
            except InUse:
                if not (url := folder.running_url() or ""):
                    await asyncio.sleep(0.1)
                    continue
            break
        yield url


def _half_of_memory() -> int:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory // 2
