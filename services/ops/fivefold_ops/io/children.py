"""Child processes that are started again when they die, and never outlive their parent."""

import asyncio
import ctypes
import os
import signal
import sys
import time
from asyncio.subprocess import DEVNULL
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

import structlog

from fivefold.runtime.process import LIFELINE

NAME_PREFIX = "ff-"

_STOP_SECONDS = 10
_HEALTHY_SECONDS = 5
_PR_SET_PDEATHSIG = 1

log = structlog.get_logger()


class Process(Protocol):
    async def wait(self) -> int: ...
    def terminate(self) -> None: ...
    def kill(self) -> None: ...


class Waiting(Process, Protocol):
    """A process that exists already, and runs its service once it has its variables."""

    def begin(self, variables: Mapping[str, str]) -> None: ...


def when_orphaned(how: signal.Signals) -> Callable[[], object] | None:
    """A `preexec_fn` that has Linux send the child this signal if its parent dies."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, how)


def show_as(service: str) -> None:
    """Gives this process its service's name in `top` and `pgrep`."""
    with suppress(OSError):
        Path("/proc/self/comm").write_text(NAME_PREFIX + service)


async def stop(process: Process, seconds: float = _STOP_SECONDS) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
    try:
        async with asyncio.timeout(seconds):
            await process.wait()
    except TimeoutError:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


class Child:
    def __init__(self, name: str, start: Callable[[], Awaitable[Process]]) -> None:
        self.name = name
        self.deaths = 0
        self._start = start
        self._process: Process | None = None

    @asynccontextmanager
    async def running(self, stop_seconds: float = _STOP_SECONDS) -> AsyncIterator["Child"]:
        self._process = await self._start()
        keeping = asyncio.create_task(self._keep())
        try:
            yield self
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])
            await stop(self._process, stop_seconds)

    async def _keep(self) -> None:
        pause = 0.0
        while self._process:
            started = time.monotonic()
            code = await self._process.wait()
            self.deaths += 1
            log.error("a service died; starting it again", name=self.name, code=code)
            healthy = time.monotonic() - started > _HEALTHY_SECONDS
            pause = 0.05 if healthy else min(2 * pause + 0.05, 2)
            await asyncio.sleep(pause)
            try:
                self._process = await self._start()
            except Exception as error:
                log.error("could not start it", name=self.name, reason=str(error))


def service(
    name: str, variables: Mapping[str, str], first: Waiting | None, fds: Sequence[int] = ()
) -> Child:
    """Runs `fivefold NAME`. Settings go in variables, since anyone can read a command line."""
    lifeline, _held_open_until_exit = os.pipe()
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("FIVEFOLD_")}

    async def start() -> Process:
        nonlocal first
        if waiting := first:
            first = None
            waiting.begin({**inherited, **variables})
            return waiting
        return await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "fivefold_ops",
            name,
            stdin=DEVNULL,
            env={**inherited, **variables, LIFELINE: str(lifeline)},
            pass_fds=[lifeline, *fds],
            # Ctrl-C reaches only the parent, which stops its children in order.
            start_new_session=True,
            # A gateway that stopped gently would keep the port from the next `up` for seconds.
            preexec_fn=when_orphaned(signal.SIGKILL),
        )

    return Child(name, start)
