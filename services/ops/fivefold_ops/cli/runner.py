"""Runs an operator's command so that it cleans up after itself however it is stopped."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import uvloop

from fivefold.runtime import logs
from fivefold.runtime.process import collect_often, collect_rarely
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output
from fivefold_ops.settings.store_options import Options, operator_store

T = TypeVar("T")


def run(work: Coroutine[Any, Any, T], *, makes_cycles: bool = False) -> T:
    logs.configure("operator", "warning", "json" if output.wants_json() else "console")
    if makes_cycles:
        collect_often()
    else:
        collect_rarely()
    try:
        return uvloop.run(_stoppable(work))
    except asyncio.CancelledError:
        raise CannotRun("Interrupted.") from None


def on_store(given: Options, work: Callable[[Store], Awaitable[T]]) -> T:
    async def opened() -> T:
        async with operator_store(given) as store:
            return await work(store)

    return run(opened())


async def _stoppable(work: Coroutine[Any, Any, T]) -> T:
    loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup
            loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    return await task
