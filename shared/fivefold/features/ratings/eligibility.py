"""Which games are rated."""

from collections.abc import Iterable
from contextlib import suppress

from fivefold.features.games import history, rated
from fivefold.features.games.events import DiceRolled, GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.ratings.entries import Duel
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_SCORES = {"win": 1.0, "tie": 0.5, "loss": 0.0}


async def rated_duels(store: Store, logged: Iterable[LogEntry]) -> list[Duel]:
    """The games that these entries end, if they are rated. It knows nothing of bans."""
    duels = []
    for entry in logged:
        end = entry.event
        if (
            isinstance(end, GameFinished)
            and rated.by_terms(entry.terms, entry.players, entry.practice)
            and await _was_played(store, entry, end)
        ):
            score = _SCORES[end.seats[0].result or "tie"]
            duels.append(Duel(entry.game, end.at, entry.rules, entry.players, score))
    return duels


async def _was_played(store: Store, entry: LogEntry, end: GameFinished) -> bool:
    if entry.conduct:
        return rated.by_conduct(entry.terms, entry.conduct)
    # An entry from before format 3 does not say who threw.
    if any(seat.total for seat in end.seats):
        return True
    # `fivefold audit` reports a damaged game, which must not hold up all later ones.
    with suppress(Damaged):
        return DiceRolled in map(type, await history.read_events(store, entry.game))
    return False
