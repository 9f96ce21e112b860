"""Which games may move ratings: by their terms, and by how they were played."""

from collections.abc import Sequence

from fivefold import ids
from fivefold.features.games.conduct import Conduct
from fivefold.features.games.events import Terms


def is_between_two_people(players: Sequence[str], practice: bool) -> bool:
    return len(players) == 2 and not practice and not any(map(ids.is_bot, players))


def by_terms(terms: Terms | None, players: Sequence[str], practice: bool) -> bool:
    """Games from before format 3 have no such term, and were rated with guests too."""
    if terms and terms.rated is not None:
        return terms.rated
    return is_between_two_people(players, practice)


def by_conduct(terms: Terms | None, conduct: Sequence[Conduct]) -> bool:
    """Somebody must have thrown, and in a tournament whoever left must have.

    Elsewhere that would let a player walk away from an opponent's good first turn for free.
    """
    if terms and terms.origin == "tournament" and any(s.left and not s.acted for s in conduct):
        return False
    return any(seat.acted for seat in conduct)
