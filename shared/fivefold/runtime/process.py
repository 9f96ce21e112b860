"""Runs a service until it is told to stop."""

import asyncio
import gc
import os
import signal
from collections.abc import Coroutine
from typing import Any

import uvloop

from fivefold.runtime.tasks import stop

LIFELINE = "FIVEFOLD_LIFELINE_FD"
"""Names a pipe that `fivefold up` holds open. When it closes, `up` is gone."""


def run_service(service: Coroutine[Any, Any, None]) -> None:
    """Runs a service until SIGTERM, SIGINT, SIGHUP or the end of `fivefold up` cancels it."""
    # Imported modules never become garbage, and batches make many short-lived objects.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    uvloop.run(_until_stopped(service))


def collect_rarely() -> None:
    """Collects garbage rarely: reading games makes millions of lists, and none is in a cycle."""
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)


def collect_often() -> None:
    """Collects garbage often, for work whose cycles are few objects that hold many bytes."""
    gc.freeze()
    gc.set_threshold(2000, 5, 5)


async def _until_stopped(service: Coroutine[Any, Any, None]) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.create_task(service)
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            loop.add_signal_handler(number, stopping.set)
    if lifeline := int(os.environ.pop(LIFELINE, 0)):

        def orphaned() -> None:
            loop.remove_reader(lifeline)
            stopping.set()

        loop.add_reader(lifeline, orphaned)
    task.add_done_callback(lambda _: stopping.set())
    await stopping.wait()
    await stop(task)
    if not task.cancelled():
        task.result()
