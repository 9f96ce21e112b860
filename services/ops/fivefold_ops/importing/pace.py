"""Keeps an import just ahead of the ranking service, so that its log never fills the store."""

import asyncio
import time

from fivefold import declared
from fivefold.engine import archiver, projections, streams
from fivefold.features.boards.rows import BOARDS
from fivefold.features.imports.history import LOG
from fivefold.store import leases
from fivefold.store.opening import Store

# A month closes only if the boards catch up within a second. The other readers pause between steps.
_AHEAD_OF_BOARDS, _AHEAD_OF_OTHERS = 2000, 40_000
_PATIENCE_SECONDS = 20
_LOOK_SECONDS = 0.02


class Pace:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stuck_at = -1

    async def wait_for_readers(self, end: int) -> None:
        """It does not wait for a service that is not running, or for a reader that is stuck."""
        moved_at, last = time.monotonic(), -1
        while (allowed := min(await self._allowed_ends(), default=end)) < end:
            if allowed != last:
                moved_at, last = time.monotonic(), allowed
            if allowed == self._stuck_at or time.monotonic() - moved_at > _PATIENCE_SECONDS:
                self._stuck_at = allowed
                return
            await asyncio.sleep(_LOOK_SECONDS)

    async def _allowed_ends(self) -> list[int]:
        """How long each reader that is running lets the log grow."""
        store, ends = self._store, []
        if await leases.workers(store, "ranking"):
            for one in declared.projections().values():
                if LOG in declared.logs_of(store, one):
                    _, checkpoints = await projections.locate(store, one, [LOG.name])
                    ahead = _AHEAD_OF_BOARDS if one == BOARDS else _AHEAD_OF_OTHERS
                    ends.append(checkpoints[LOG.name] + ahead)
        if await leases.workers(store, archiver.NAME):
            ends.append(await streams.archived_end(store, LOG.stream) + _AHEAD_OF_OTHERS)
        return ends
