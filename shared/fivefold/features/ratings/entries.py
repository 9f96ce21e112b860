"""The entries of the rating stream, and how each follows from the ratings before it.

This is a storage contract. An entry holds its own outcome, since another machine's arithmetic could
differ in the last digit.
"""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fivefold.api.views import RatingChangeKind
from fivefold.features.ratings.glicko import Skill, rested, updated

PROVISIONAL_GAMES = 10
"""A rating is provisional until it rests on this many games."""
_DAY_MS = 24 * 3600 * 1000


class Rating(Struct, array_like=True, frozen=True, gc=False):
    rating: float
    deviation: float
    volatility: float
    games: int
    played_at: int

    @property
    def provisional(self) -> bool:
        return self.games < PROVISIONAL_GAMES

    def skill_at(self, now: int) -> Skill:
        """Each whole day without a game is one rating period."""
        skill = Skill(self.rating, self.deviation, self.volatility)
        return rested(skill, max(0, now - self.played_at) // _DAY_MS)


UNRATED = Rating(*Skill(), games=0, played_at=0)


class Duel(Struct, array_like=True, frozen=True, gc=False):
    game: str
    at: int
    rules: str
    players: tuple[str, ...]
    score: float
    """The first player's: 1, 0.5 or 0."""


class Entry(Struct, array_like=True, frozen=True, gc=False):
    kind: RatingChangeKind
    at: int
    duel: Duel
    before: tuple[Rating, ...]
    after: tuple[Rating, ...]


decode = msgspec.msgpack.Decoder(Entry).decode


def played(duel: Duel, before: tuple[Rating, ...]) -> Entry:
    """Rates a duel, as one rating period."""
    skills, after = [one.skill_at(duel.at) for one in before], []
    for seat, score in enumerate((duel.score, 1 - duel.score)):
        rating, deviation, volatility = updated(skills[seat], [(skills[1 - seat], score)])
        numbers = (round(rating, 4), round(deviation, 4), round(volatility, 8))
        after.append(Rating(*numbers, before[seat].games + 1, max(duel.at, before[seat].played_at)))
    return Entry("played", duel.at, duel, before, tuple(after))


def corrected(
    original: Entry, kind: RatingChangeKind, at: int, before: tuple[Rating, ...]
) -> Entry:
    """Undoes a game's change, or makes it again. Games that came between keep theirs."""
    ends = (original.after, original.before)
    start, end = ends if kind == "undone" else ends[::-1]
    return Entry(kind, at, original.duel, before, tuple(map(_moved, before, start, end)))


def _moved(now: Rating, start: Rating, end: Rating) -> Rating:
    if now == start:
        return end
    if not (games := now.games + end.games - start.games):
        return UNRATED
    return replace(now, rating=round(now.rating + end.rating - start.rating, 4), games=games)
