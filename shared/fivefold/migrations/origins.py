"""Format 2 stored every duel that the server started as a challenge. The other logs say whose."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress

from fivefold.engine import streams
from fivefold.features.games import origins
from fivefold.features.games.events import Terms
from fivefold.features.invitations import history as invitations
from fivefold.features.pools import history as pools
from fivefold.features.pools.events import Paired
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.events import RoundStarted
from fivefold.store.archive import ArchiveDown
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_Games = Iterator[tuple[str, Terms]]


def _of_pools(stored: bytes) -> _Games:
    if isinstance(event := pools.decode_event(stored), Paired):
        yield event.game, Terms("pool")


def _of_tournaments(stored: bytes) -> _Games:
    entry = tournaments.decode_log_entry(stored)
    if isinstance(entry.event, RoundStarted):
        terms = Terms("tournament", entry.tournament)
        yield from ((one.game, terms) for one in entry.event.pairings if one.game)


def _of_invitations(stored: bytes) -> _Games:
    # Without a strict clock, the game's own events show that it came from an invitation.
    state = invitations.decode_log_entry(stored).state
    if state.taken and state.made.terms.auto_claim:
        yield state.taken.game, Terms("invitation")


_LOGS: dict[str, Callable[[bytes], _Games]] = {
    pools.PARTITION.log: _of_pools,
    tournaments.PARTITION.log: _of_tournaments,
    invitations.PARTITION.log: _of_invitations,
}


async def note(store: Store) -> AsyncIterator[int]:
    for log, games_in in _LOGS.items():
        archived, end = await streams.archived_end(store, log), await streams.end(store, log)
        for after, last in ((0, archived), (archived, end)):
            # A game whose entry cannot be read is served with no origin, and stops no upgrade.
            with suppress(ArchiveDown, Damaged):
                async for page in streams.walk(store, log, after, last):
                    found: dict[str, Terms] = {}
                    for _, fields in page:
                        with suppress(ValueError):
                            found.update(games_in(fields[1]))
                    await origins.write(store, found)
                    yield len(page)
