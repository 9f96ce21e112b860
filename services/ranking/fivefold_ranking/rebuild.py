"""Builds projections again beside the live ones, and switches over."""

from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from fivefold import declared
from fivefold.engine import streams
from fivefold.engine.commit import Conflict
from fivefold.engine.feed import ENTRIES_PER_BATCH
from fivefold.engine.projections import Generation, Projection
from fivefold.engine.subscription import Log, decode_batch, ends_of
from fivefold.features import packed
from fivefold.runtime.tasks import all_of
from fivefold.store.archive import ArchiveDown
from fivefold.store.errors import StoreError
from fivefold.store.opening import Store
from fivefold_ranking import generations
from fivefold_ranking.eviction import evict_up_to
from fivefold_ranking.packing import pack_over
from fivefold_ranking.projector import apply

Progress = Callable[[int, int], None]
"""Called with how much is done, and how much there is."""

_ENTRIES_PER_PACKING = 5000
_REPLACED = "Another rebuild has taken over from this one. If it has stopped, run this again."


class Rebuilt(Struct):
    generation: str
    log_entries: int
    projections: list[str]


async def rebuild(
    store: Store, progress: Progress = lambda done, total: None, names: Sequence[str] = ()
) -> Rebuilt:
    """Rebuilds the named projections, or all of them if none is named."""
    wanted = [one for one in declared.projections().values() if not names or one.name in names]
    return await rebuild_these(store, wanted, progress)


async def rebuild_these(
    store: Store, wanted: Sequence[Projection], progress: Progress = lambda done, total: None
) -> Rebuilt:
    building = await generations.begin(store, wanted)
    checkpoints = {log: 0 for one in wanted for log in declared.logs_of(store, one)}
    try:
        await generations.sweep(store)
        archived = {log: await streams.archived_end(store, log.stream) for log in checkpoints}
        catch_up = partial(_catch_up, store, building, checkpoints, archived, progress)
        while True:
            if await catch_up() > ENTRIES_PER_BATCH * 5:
                continue
            await _pack(store, building)
            # With the live generation paused, the new one ends up no older than it,
            # so no reader sees a board go back.
            if not await generations.pause_live(store, building):
                raise StoreError(_REPLACED)
            await catch_up()
            if await generations.switch_to(store, building):
                return Rebuilt(
                    building[0].name, sum(checkpoints.values()), [p.name for p in wanted]
                )
    except Conflict:
        raise StoreError(_REPLACED) from None
    finally:
        # What cannot be cleared now is cleared by the next rebuild.
        with suppress(StoreError):
            await generations.abandon(store, building)
            await generations.sweep(store)
            await packed.delete_unused(store)


async def _catch_up(
    store: Store,
    building: list[Generation],
    checkpoints: dict[Log, int],
    archived: dict[Log, int],
    progress: Progress,
) -> int:
    """Takes in all that the logs hold now, and says how many entries that was."""
    ends = await ends_of(store, checkpoints)
    before = packed_at = sum(checkpoints.values())
    written: set[str] = set()
    while behind := [log for log, end in ends.items() if checkpoints[log] < end]:
        # The logs of one order keep abreast, so that only a few periods are unpacked at a time.
        log = min(behind, key=lambda one: (one.order, checkpoints[one] / ends[one]))
        after = checkpoints[log]
        entries = await streams.read(store, log.stream, after, ENTRIES_PER_BATCH, ends[log])
        if not entries:
            ends[log] = after
            continue
        batch = decode_batch(log, after, entries, log.decode)
        if batch.unknown:
            raise batch.unknown
        takers = [one for one in building if log in declared.logs_of(store, one.projection)]
        written.update(*await all_of(apply(store, one, log, after, batch, {}) for one in takers))
        checkpoints[log] = batch.checkpoint
        if after < (last := min(archived[log], batch.checkpoint)):
            # At once, so that a rebuild needs no room for rows that the archive has.
            await all_of(_evict(store, one, log, after, last) for one in takers)
        done = sum(checkpoints.values())
        if done - packed_at >= _ENTRIES_PER_PACKING:
            await _pack(store, building, spared=written)
            packed_at, written = done, set()
        progress(done, max(done, sum(ends.values())))
    return sum(checkpoints.values()) - before


async def _pack(store: Store, building: list[Generation], spared: Container[str] = ()) -> None:
    # The ranking service packs what is left.
    with suppress(ArchiveDown):
        for generation in building:
            if "packed" in generation.projection.families:
                await pack_over(store, generation, spared)


async def _evict(store: Store, generation: Generation, log: Log, after: int, end: int) -> None:
    if eviction := declared.evictions_of(store, generation.projection).get(log):
        await evict_up_to(store, generation, eviction, after, end)
