"""Format 3 lists the tournaments' winners, and has two projections follow one more log each."""

from collections.abc import AsyncIterator

from fivefold.engine import projections, streams
from fivefold.features.changes import Changes, each
from fivefold.features.findings import Faults, checked_pages
from fivefold.features.moderation import record, titles
from fivefold.features.players.inbox import INBOX
from fivefold.features.tournaments import notices, projection
from fivefold.features.tournaments.history import LOG
from fivefold.features.tournaments.lists import TOURNAMENTS
from fivefold.migrations.projections import start_over
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store


async def list_again(store: Store) -> AsyncIterator[int]:
    """Projects each log from its start, which only overwrites."""
    for target, log, project in (
        (TOURNAMENTS, LOG, each(projection.project)),
        (TOURNAMENTS, record.LOG, titles.note_disputes),
        (INBOX, LOG, each(notices.project)),
    ):
        live, checkpoints = await projections.locate(store, target, [log.name])
        stored, end = checkpoints[log.name], await streams.end(store, log.stream)
        try:
            # A damaged entry is for the audit to report.
            async for page in checked_pages(store, log.stream, end, log.decode, log.name, Faults()):
                changes = Changes(live, store.time_zone)
                await project(store, page, changes)
                await changes.write(store, log.name, expected=stored, checkpoint=stored)
                yield len(page)
        except ArchiveDown:
            if stored:
                await start_over(store, live)
            continue
        if end > stored:
            await Changes(live, store.time_zone).write(store, log.name, stored, checkpoint=end)
