"""In format 2, a tournament that an operator cancelled kept its name, which may have been why."""

from collections.abc import AsyncIterator

from fivefold.features.moderation.keys import TOURNAMENT_NAMES
from fivefold.features.tournaments import names
from fivefold.features.tournaments.events import TournamentCancelled
from fivefold.features.tournaments.history import LOG
from fivefold.migrations.reading import pages_of
from fivefold.store.opening import Store


async def remove_names(store: Store) -> AsyncIterator[int]:
    """A name that an operator gave stays."""
    renamed = await store.connection.read_hash(TOURNAMENT_NAMES)
    async for page in pages_of(store, LOG.stream, LOG.decode):
        for entry in page:
            ending = entry.event.ending if isinstance(entry.event, TournamentCancelled) else None
            if ending == "operator" and entry.tournament.encode() not in renamed:
                await names.remove(store.connection, entry.created.organiser, entry.tournament)
        yield len(page)
