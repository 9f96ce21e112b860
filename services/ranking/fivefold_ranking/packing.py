"""Packs the boards whose periods are over."""

from collections.abc import Container
from contextlib import suppress

from fivefold import times
from fivefold.engine import archiver, projections
from fivefold.engine.job import Job, Progress
from fivefold.engine.projections import Generation
from fivefold.features import packed
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS
from fivefold.store.opening import Store
from fivefold.store.replies import text

LONGEST_WAIT_MS = 24 * 3600 * 1000
"""A board is packed this long after its period, or sooner if ended games leave Redis sooner."""

_SHORTEST_WAIT_MS = 60 * 1000
_BOARDS_PER_STEP = 50
_LEADERS_KEPT = 3


def packing(store: Store, archive_after: int) -> Job:
    wait_ms = max(_SHORTEST_WAIT_MS, min(archive_after * 1000, LONGEST_WAIT_MS))
    tried_at: dict[str, int] = {}
    is_untidy = False

    async def step() -> Progress:
        nonlocal tried_at, is_untidy
        now, done = store.clock.now(), 0
        # A run of voids or imports must not have a board unpacked for each of them.
        tried_at = {one: at for one, at in tried_at.items() if 0 <= now - at < _SHORTEST_WAIT_MS}
        for projection in (BOARDS, *map(named.projection_of, await named.read_all(store))):
            live, _ = await projections.locate(store, projection, ["0"])
            for board in await _over(store, live, now - wait_ms):
                if (key := live.key("board", board)) not in tried_at:
                    done += await _pack(store, live, board)
                    tried_at[key], is_untidy = now, True
                    if done >= _BOARDS_PER_STEP:
                        return Progress(done, more=True)
            if store.archive.is_on:
                done += await packed.archive_kept(store, live)
        if is_untidy:
            await packed.delete_unused(store)
            is_untidy = False
        return Progress(done)

    return Job("past boards", step, lease=archiver.NAME if store.archive.is_on else "")


async def pack_over(store: Store, generation: Generation, spared: Container[str] = ()) -> None:
    """Packs the past boards of a generation that is being built."""
    for board in await _over(store, generation, store.clock.now() - LONGEST_WAIT_MS):
        if board not in spared:
            await _pack(store, generation, board)


async def _over(store: Store, generation: Generation, by: int) -> list[str]:
    """Lists the boards in Redis whose periods had ended by then."""
    key, over = generation.key("boards"), []
    for board in map(text, await store.connection.one(key, "SMEMBERS", key)):
        # A board of ratings has no period.
        with suppress(ValueError, OverflowError):
            end = times.period_end(board.partition("/")[2], store.time_zone)
            if end is not None and end <= by:
                over.append(board)
    return sorted(over)


async def _pack(store: Store, generation: Generation, board: str) -> bool:
    # Every profile shows its player's titles, also while the archive is down.
    top = _LEADERS_KEPT if generation.projection == BOARDS else 0
    return await packed.pack(store, generation, board, top)
