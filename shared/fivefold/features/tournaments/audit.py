"""Replays a tournament, and holds it against its games."""

from collections.abc import AsyncIterator

from fivefold.features.games.duels import has_duel
from fivefold.features.games.events import GameFinished
from fivefold.features.games.history import read_events
from fivefold.features.tournaments.check import check_history
from fivefold.features.tournaments.director import winner_of
from fivefold.features.tournaments.events import Event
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
        if game is None or game not in tournament.winners:
            continue
        if not await has_duel(store, game, players, terms.rules, terms.turn_seconds):
            yield f"the duel {game} on its terms", "none"
        elif not isinstance(end := (await read_events(store, game))[-1], GameFinished):
            yield f"the game {game} to have finished", "that it has not"
        elif (winner := winner_of(players, end)) != (noted := tournament.winners[game]):
            yield f"in {game} the winner {winner or 'nobody'}", noted or "a tie"
