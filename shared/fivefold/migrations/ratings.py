"""Format 2 did not count a player's opponents, on which the rating board now depends."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator

from fivefold.batches import batched
from fivefold.engine import projections
from fivefold.features.changes import Changes
from fivefold.features.findings import Faults, checked_pages
from fivefold.features.ratings.entries import PROVISIONAL_OPPONENTS
from fivefold.features.ratings.history import DIFFERENT, LOG, RATINGS, board_of, history_of
from fivefold.migrations.projections import start_over
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store

_PLAYERS_PER_WRITE = 100


async def count_opponents(store: Store) -> AsyncIterator[int]:
    live, checkpoints = await projections.locate(store, RATINGS, [LOG.name])
    try:
        async for count in _count(store, live, checkpoints[LOG.name]):
            yield count
    except ArchiveDown:
        await start_over(store, live)


async def _count(store: Store, live: projections.Generation, end: int) -> AsyncIterator[int]:
    met: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    # A damaged entry is for the audit to report.
    async for page in checked_pages(store, LOG.stream, end, LOG.decode, "rating", Faults()):
        for entry in page.values():
            players, change = entry.duel.players, -1 if entry.kind == "undone" else 1
            for seat in entry.moved_seats:
                met[players[seat], entry.duel.rules][players[1 - seat]] += change
        yield len(page)
    for some in batched(met.items(), _PLAYERS_PER_WRITE):
        changes = Changes(live, store.time_zone)
        for (player, rules), games in some:
            key, different = live.key("opponents", history_of(player, rules)), len(+games)
            for field, count in (*games.items(), (DIFFERENT, different)):
                changes.put(key, field, count or None)
            if different < PROVISIONAL_OPPONENTS:
                changes.replace_row(board_of(rules), player, None)
        await changes.write(store, LOG.name, expected=end, checkpoint=end)
