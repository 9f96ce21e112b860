"""Takes rows out of lists and inboxes once the archive has them."""

from fivefold import declared
from fivefold.engine import streams
from fivefold.engine.feed import ENTRIES_PER_BATCH
from fivefold.engine.projections import Generation
from fivefold.engine.subscription import Log, decode_batch
from fivefold.features.changes import Changes
from fivefold.store.opening import Store


async def evict_up_to(store: Store, generation: Generation, log: Log, after: int, end: int) -> None:
    """`log` is one of `declared.evictions_of`, and `after` its checkpoint."""
    evict = declared.projected(generation.projection).evict
    assert evict
    while after < end and (
        page := await streams.read(store, log.stream, after, ENTRIES_PER_BATCH, end)
    ):
        batch = decode_batch(log, after, page, log.decode)
        if batch.unknown:
            raise batch.unknown
        changes = Changes(generation, store.time_zone)
        await evict(store, dict(zip(batch.numbers, batch.entries, strict=True)), changes)
        await changes.write(store, log.name, after, batch.checkpoint)
        after = batch.checkpoint
