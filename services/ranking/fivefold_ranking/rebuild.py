"""Builds all projections again beside the live ones, and switches over."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from fivefold.eventstore import projections, streams
from fivefold.eventstore.commit import Conflict
from fivefold.store import keys
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_ranking import generations
from fivefold_ranking.projector import ENTRIES_PER_BATCH, apply

Progress = Callable[[int, int], None]
"""Called with how much is done, and how much there is."""

_REPLACED = "Another rebuild has taken over from this one. Let that one finish."


class Rebuilt(Struct):
    generation: str
    log_entries: int


async def rebuild(store: Store, progress: Progress = lambda done, total: None) -> Rebuilt:
    generation = await generations.begin(store)
    reached = dict.fromkeys(projections.logs(store), 0)
    try:
        await generations.sweep(store)
        while True:
            if await _catch_up(store, generation, reached, progress) > ENTRIES_PER_BATCH * 5:
                continue
            # With the live generation held still, the new one ends up no older than it,
            # so no reader sees a board go back.
            if not await generations.pause_live(store, generation):
                raise StoreError(_REPLACED)
            await _catch_up(store, generation, reached, progress)
            if await generations.switch_to(store, generation):
                return Rebuilt(generation.name, sum(reached.values()))
    except Conflict:
        raise StoreError(_REPLACED) from None
    finally:
        # What cannot be cleared now is cleared by the next rebuild.
        with suppress(StoreError):
            await generations.abandon(store, generation)
            await generations.sweep(store)


async def _catch_up(
    store: Store, generation: keys.Generation, reached: dict[str, int], progress: Progress
) -> int:
    """Takes in all that the logs hold now, and says how many entries that was."""
    logs = projections.logs(store)
    ends = await asyncio.gather(*(streams.end(store, log) for log in logs.values()))
    before = sum(reached.values())
    # Accounts first: hiding a player costs least while there are no boards.
    for (name, log), end in reversed(list(zip(logs.items(), ends, strict=True))):
        while reached[name] < end:
            entries = await streams.read(store, log, reached[name], ENTRIES_PER_BATCH)
            if not entries:
                break
            await apply(store, generation, name, reached[name], entries)
            reached[name] = streams.number_of(entries[-1][0])
            done = sum(reached.values())
            progress(done, max(done, sum(ends)))
    return sum(reached.values()) - before
