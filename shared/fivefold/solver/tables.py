"""Solvers for a running service, which must never wait on its event loop for a table."""

from __future__ import annotations

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import structlog

from fivefold.rules import RuleSet
from fivefold.runtime.tasks import outcomes
from fivefold.solver import builder
from fivefold.solver.table_file import TableError, load

if TYPE_CHECKING:
    from fivefold.solver.solve import Solver

log = structlog.get_logger()

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Or else every request would start another process that is bound to fail.
_RETRY_SECONDS = 2
# Any player can ask for every table at once, and a build may take 200 MB.
_BUILDS_AT_ONCE = 2


class _Load(NamedTuple):
    task: asyncio.Task[Solver]
    building: asyncio.Future[None]


class ValueTables:
    """Loads each table on first need. A missing one is built by a process of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loads: dict[RuleSet, _Load] = {}
        self._builds = asyncio.Semaphore(_BUILDS_AT_ONCE)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def prepare(self, rules: RuleSet) -> None:
        """Starts on a table that will be needed soon."""
        self._begin(rules)

    async def solver(self, rules: RuleSet) -> Solver:
        """Raises `TableError`, and tries again on a call a few seconds later.

        A caller that gives up waiting leaves the build running.
        """
        task = self._begin(rules).task
        return task.result() if task.done() else await asyncio.shield(task)

    async def if_built(self, rules: RuleSet) -> Solver | None:
        """Waits for a file to be read, but not for a build. None too if the build failed."""
        task, building = self._begin(rules)
        if not (task.done() or building.done()):
            either: list[asyncio.Future[Any]] = [task, building]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() and not (task.cancelled() or task.exception()) else None

    async def close(self) -> None:
        """Ends the builds that are under way."""
        tasks = [task for task, _ in self._loads.values()]
        for task in tasks:
            task.cancel()
        await outcomes(tasks)

    def _begin(self, rules: RuleSet) -> _Load:
        if rules not in self._loads:
            building = asyncio.get_running_loop().create_future()
            task = asyncio.create_task(self._load(rules, building))
            task.add_done_callback(lambda done: self._clear_failure(rules, done))
            self._loads[rules] = _Load(task, building)
        return self._loads[rules]

    def _clear_failure(self, rules: RuleSet, task: asyncio.Task[Solver]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("no solver table", rules=rules.id, reason=str(error))
            task.get_loop().call_later(_RETRY_SECONDS, self._loads.pop, rules)

    async def _load(self, rules: RuleSet, building: asyncio.Future[None]) -> Solver:
        solver = await asyncio.to_thread(load, self._folder, rules)
        if solver is None:
            building.set_result(None)
            async with self._builds:
                log.info("building a solver table", rules=rules.id)
                await self._build(rules)
            solver = await asyncio.to_thread(load, self._folder, rules)
        if solver is None:
            raise TableError(f"Cannot read the new table in {self._folder}. Check that folder.")
        return solver

    async def _build(self, rules: RuleSet) -> None:
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            builder.__name__,
            str(self._folder),
            rules.packed.hex(),
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env=os.environ | ONE_THREAD,
        )
        assert process.stderr is not None
        try:
            stderr = (await process.stderr.read()).decode(errors="backslashreplace").strip()
            status = await process.wait()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
            raise
        if status:
            raise TableError(stderr or f"The build of {rules.id} ended with status {status}.")
