"""The services of `fivefold up` begin as forks of it, which share all that it has imported.

Imports are most of what a start costs, in time and in memory. Forking is safe only while a process
has no thread, loop or connection, so they are forked first, and wait until they are needed. A
service that dies is started again as a program of its own.
"""

import asyncio
import gc
import importlib
import multiprocessing
import os
import runpy
import signal
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from fivefold import features
from fivefold_ops.io import children


class Fork:
    """A process that runs `fivefold NAME` once it is given its variables."""

    def __init__(self, name: str, listener: socket.socket) -> None:
        context = multiprocessing.get_context("fork")
        self._parent = os.getpid()
        orders, self._orders = context.Pipe(duplex=False)
        self._process = context.Process(target=self._run, args=(name, listener, orders))
        # A collection in the fork would write to each object, and so copy the shared pages.
        gc.freeze()
        with orders:
            self._process.start()

    def begin(self, variables: Mapping[str, str]) -> None:
        # One that has died is noticed by whoever waits for it.
        with self._orders, suppress(BrokenPipeError):
            self._orders.send(variables)

    async def wait(self) -> int:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._process.sentinel, ended.set)
        try:
            await ended.wait()
        finally:
            loop.remove_reader(self._process.sentinel)
        self._process.join()
        return self._process.exitcode or 0

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()

    def _run(self, name: str, listener: socket.socket, orders: Connection) -> None:
        os.setsid()
        if die_with_parent := children.when_orphaned(signal.SIGKILL):
            die_with_parent()
        if os.getppid() != self._parent:
            return
        children.show_as(name)
        self._orders.close()
        if name == "gateway":
            importlib.import_module("fivefold_gateway.service")
            listener.detach()
        listener.close()
        try:
            with orders:
                variables = orders.recv()
        except EOFError:
            return
        os.environ.clear()
        os.environ.update(variables)
        sys.argv[1:] = [name]
        runpy.run_module("fivefold_ops", run_name="__main__")


@contextmanager
def forked(workers: Iterable[str], listener: socket.socket) -> Iterator[dict[str, Fork]]:
    """Forks the gateway and the named services, and in the end kills those that were not needed."""
    forks: dict[str, Fork] = {}
    try:
        # macOS's own libraries do not survive a fork.
        if sys.platform == "linux":
            features.declared()
            forks["gateway"] = Fork("gateway", listener)
            # The gateway has no use for it, and meanwhile imports its own part on another core.
            importlib.import_module("fivefold.store.brokers")
            for name in workers:
                forks[name] = Fork(name, listener)
        yield forks
    finally:
        for fork in forks.values():
            fork.kill()
