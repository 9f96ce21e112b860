"""A captcha's picture and sound.

Each is made by a process of its own, since a thread would keep the interpreter's lock from the
event loop. The process starts on first need and ends when idle, so a quiet site pays nothing.
"""

import asyncio
import base64
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from fivefold.api.problems import Refusal
from fivefold.runtime.tasks import per_loop
from fivefold_gateway.accounts import captcha_renderer
from fivefold_gateway.offload import JobQueue

_IDLE_SECONDS = 60
_LONGEST_LINE = 4 * 1024 * 1024


class Renderer:
    def __init__(self, medium: str) -> None:
        self._command = (sys.executable, "-P", "-m", captcha_renderer.__name__, medium)
        self._queue = JobQueue(workers=1)
        self._process: Process | None = None
        self._idle: asyncio.TimerHandle | None = None

    async def render(self, digits: str) -> bytes:
        async with self._queue.turn():
            if self._idle:
                self._idle.cancel()
            try:
                made = await self._ask(digits)
            except BaseException:
                # An answer that is still to come would go to the next captcha.
                self._stop()
                raise
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._stop)
        return made

    async def _ask(self, digits: str) -> bytes:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_LINE
            )
        assert self._process.stdin and self._process.stdout
        if not self._process.stdin.is_closing():
            self._process.stdin.write(f"{digits}\n".encode())
        line = await self._process.stdout.readline()
        if not line.endswith(b"\n"):
            raise Refusal("unavailable", "The captcha could not be made. Ask again in a moment.")
        return base64.b64decode(line)

    def _stop(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            self._process = None


images = per_loop(lambda: Renderer("image"))
audio = per_loop(lambda: Renderer("audio"))
