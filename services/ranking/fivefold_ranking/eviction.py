"""Takes rows out of lists and inboxes once the archive has them."""

from fivefold.engine import streams
from fivefold.engine.feed import ENTRIES_PER_BATCH
from fivefold.engine.projections import Generation
from fivefold.engine.subscription import Log, decode_batch
from fivefold.store.opening import Store
from fivefold_ranking.changes import Changes
from fivefold_ranking.projections import decoder_for, evict


async def evict_up_to(store: Store, generation: Generation, log: Log, after: int, end: int) -> None:
    """`log` is one of `catalogue.evictions_of`, and `after` its checkpoint."""
    while after < end and (
        page := await streams.read(store, log.stream, after, ENTRIES_PER_BATCH, end)
    ):
        batch = decode_batch(log, after, page, decoder_for(log))
        if batch.unknown:
            raise batch.unknown
        changes = Changes(generation, store.time_zone)
        for number, entry in zip(batch.numbers, batch.entries, strict=True):
            evict(number, entry, changes)
        await changes.write(store, log.name, after, batch.checkpoint)
        after = batch.checkpoint
