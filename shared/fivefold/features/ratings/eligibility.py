"""Which games are rated, and which of the operators' corrections change ratings."""

from collections.abc import Iterable
from contextlib import suppress

from fivefold import ids
from fivefold.api.views import RatingChangeKind
from fivefold.features.games import history
from fivefold.features.games.events import DiceRolled, FinalSeat, GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.moderation.actions import Correction
from fivefold.features.ratings.entries import Duel
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_SHORTEST_WITH_A_THROW = 6
"""In events: the challenge, its acceptance, the start, a throw, a forfeit and the end."""
_SCORES = {"win": 1.0, "tie": 0.5, "loss": 0.0}


async def rated_duels(store: Store, logged: Iterable[LogEntry]) -> list[Duel]:
    """The games that these entries end, if they are rated."""
    duels = []
    for entry in logged:
        end = entry.event
        if (
            isinstance(end, GameFinished)
            and entry.version >= _SHORTEST_WITH_A_THROW
            and may_be_rated(entry)
            and await somebody_threw(store, entry.game, end.seats)
        ):
            score = _SCORES[end.seats[0].result or "tie"]
            duels.append(Duel(entry.game, end.at, entry.rules, entry.players, score))
    return duels


def may_be_rated(game: LogEntry | Correction) -> bool:
    return len(game.players) == 2 and not game.practice and not any(map(ids.is_bot, game.players))


async def somebody_threw(store: Store, game: str, seats: Iterable[FinalSeat]) -> bool:
    if any(seat.total for seat in seats):
        return True
    # `fivefold audit` reports a damaged game, which must not hold up all later ones.
    with suppress(Damaged):
        return any(type(event) is DiceRolled for event in await history.read_events(store, game))
    return False


def changes_ratings(one: Correction) -> bool:
    return may_be_rated(one) and one.before.is_rated != one.after.is_rated


def kind_of(one: Correction) -> RatingChangeKind:
    return "restored" if one.after.is_rated else "undone"
