"""Replays a tournament, and holds it against its games."""

from collections.abc import AsyncIterator

from fivefold.features.games.duels import has_duel
from fivefold.features.games.history import read_events
from fivefold.features.tournaments.check import check_history
from fivefold.features.tournaments.events import Event
from fivefold.features.tournaments.results import report_of
from fivefold.features.tournaments.state import fold
from fivefold.store.opening import Store


async def check(
    store: Store, name: str, logged: list[Event], _number: int
) -> AsyncIterator[tuple[str, str]]:
    if fault := check_history(name, logged, store.partitions):
        yield f"at version {fault[0]}: {fault[1]}", fault[2]
        return
    tournament = fold(name, logged)
    terms = tournament.terms
    for players, game in (pairing for pairings in tournament.rounds for pairing in pairings):
        if game is None or game not in tournament.results:
            continue
        if not await has_duel(store, game, players, terms.rules, terms.turn_seconds):
            yield f"the duel {game} on its terms", "none"
        elif not (due := report_of(game, players, await read_events(store, game))):
            yield f"the game {game} to have finished", "that it has not"
        elif due.winner != (noted := tournament.results[game]).winner:
            yield f"in {game} the winner {due.winner or 'nobody'}", noted.winner or "a tie"
        elif due.seats != noted.seats and (noted.seats or not tournament.is_first_edition):
            yield f"in {game} the seats {due.seats}", str(noted.seats)
