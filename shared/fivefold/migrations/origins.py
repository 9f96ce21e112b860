"""Format 2 stored every duel that the server started as a challenge. The other logs say whose."""

from collections.abc import AsyncIterator, Callable

from fivefold.features.games import origins
from fivefold.features.games.events import Terms
from fivefold.features.invitations import history as invitations
from fivefold.features.pools import history as pools
from fivefold.features.pools.events import Paired
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.events import RoundStarted, TieReplayed
from fivefold.migrations.reading import pages_of
from fivefold.store.opening import Store

_Games = list[tuple[str, Terms]]


def _of_pools(stored: bytes) -> _Games:
    event = pools.decode_event(stored)
    return [(event.game, Terms("pool"))] if isinstance(event, Paired) else []


def _of_tournaments(stored: bytes) -> _Games:
    entry = tournaments.decode_log_entry(stored)
    match entry.event:
        case RoundStarted(pairings=pairings):
            games = [one.game for one in pairings]
        case TieReplayed(pairing=pairing):
            games = [pairing.game]
        case _:
            games = []
    return [(game, Terms("tournament", entry.tournament)) for game in games if game]


def _of_invitations(stored: bytes) -> _Games:
    """A game's own events show its invitation, unless it has a strict clock or is from format 1."""
    state = invitations.decode_log_entry(stored).state
    if state.taken and (state.made.terms.auto_claim or not state.taken.idempotency_hash):
        return [(state.taken.game, Terms("invitation"))]
    return []


_LOGS: dict[str, Callable[[bytes], _Games]] = {
    pools.PARTITION.log: _of_pools,
    tournaments.PARTITION.log: _of_tournaments,
    invitations.PARTITION.log: _of_invitations,
}


async def note(store: Store) -> AsyncIterator[int]:
    for log, games_in in _LOGS.items():
        async for page in pages_of(store, log, games_in):
            await origins.write(store, {game: terms for games in page for game, terms in games})
            yield len(page)
