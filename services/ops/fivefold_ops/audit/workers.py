"""Runs an audit's checks on several cores. Each process reads from the store for itself."""

import asyncio
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

import uvloop

from fivefold import features
from fivefold.runtime.process import collect_rarely
from fivefold.store.opening import Store, StoreSettings, open_store
from fivefold_ops.errors import CannotRun
from fivefold_ops.settings.store_options import OPERATOR_PATIENCE

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(count: int) -> Iterator[Executor | None]:
    """Gives no pool for a count of 1. Enter it before there is a thread, a loop or a lock.

    On Linux the processes are forks, so they need not import the code again.
    """
    if count == 1:
        yield None
        return
    # macOS's own libraries do not survive a fork.
    method = "fork" if sys.platform == "linux" else "spawn"
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _prepare)
    try:
        if method == "fork":
            features.declared()
            # A pool makes all its forks when it is given its first task.
            pool.submit(os.getpid)
        yield pool
    finally:
        # They only read, so they can be ended at once.
        for process in multiprocessing.active_children():
            process.terminate()
        pool.shutdown(cancel_futures=True)


class Workers:
    """Without a pool, the work is done in this process."""

    def __init__(self, store: Store, settings: StoreSettings, pool: Executor | None) -> None:
        self._store = store
        self._settings = settings
        self._pool = pool

    async def do(self, work: Callable[..., Awaitable[T]], *args: object) -> T:
        """Runs `work(store, *args)`."""
        if self._pool is None:
            return await work(self._store, *args)
        try:
            return await asyncio.wrap_future(self._pool.submit(_run, self._settings, work, args))
        except BrokenProcessPool:
            raise CannotRun("A worker process was killed. Run again with fewer --jobs.") from None


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Each process has its own core already.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_rarely()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(settings: StoreSettings, work: Callable[..., Awaitable[T]], args: tuple[Any, ...]) -> T:
    async def opened() -> T:
        async with open_store(
            settings, create=False, patience=OPERATOR_PATIENCE, check_archive=False
        ) as store:
            return await work(store, *args)

    try:
        return uvloop.run(opened())
    finally:
        # A closed connection keeps its last replies in a cycle.
        gc.collect()
