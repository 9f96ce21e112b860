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
PROVISIONAL_OPPONENTS = 5
_DAY_MS = 24 * 3600 * 1000


class Rating(Struct, array_like=True, frozen=True, gc=False):
    rating: float
    deviation: float
    volatility: float
    games: int
    played_at: int

    def skill_at(self, now: int) -> Skill:
        """Each whole day without a game is one rating period."""
        skill = Skill(self.rating, self.deviation, self.volatility)
        return rested(skill, max(0, now - self.played_at) // _DAY_MS)


UNRATED = Rating(*Skill(), games=0, played_at=0)


def is_provisional(games: int, opponents: int) -> bool:
    return games < PROVISIONAL_GAMES or opponents < PROVISIONAL_OPPONENTS


class Duel(Struct, array_like=True, frozen=True, gc=False):
    game: str
    at: int
    rules: str
    players: tuple[str, ...]
    score: float
    """The first player's: 1, 0.5 or 0."""

    @property
    def scores(self) -> tuple[float, float]:
        return self.score, 1 - self.score


class Entry(Struct, array_like=True, frozen=True, gc=False):
    kind: RatingChangeKind
    at: int
    duel: Duel
    before: tuple[Rating, ...]
    after: tuple[Rating, ...]
    seats: tuple[int, ...] | None = None
    """Those that a correction is for. One without them is a `refunded` one, for both."""

    @property
    def moved_seats(self) -> tuple[int, ...]:
        return self.seats or (0, 1)


decode = msgspec.msgpack.Decoder(Entry).decode


def played(duel: Duel, before: tuple[Rating, ...]) -> Entry:
    after = (rated(before[seat], before[1 - seat], duel.scores[seat], duel.at) for seat in (0, 1))
    return Entry("played", duel.at, duel, before, tuple(after))


def rated(own: Rating, opponent: Rating, score: float, at: int) -> Rating:
    """Returns a rating after one game, which is one rating period."""
    skill = updated(own.skill_at(at), [(opponent.skill_at(at), score)])
    return Rating(
        rating=round(skill.rating, 4),
        deviation=round(skill.deviation, 4),
        volatility=round(skill.volatility, 8),
        games=own.games + 1,
        played_at=max(at, own.played_at),
    )


def refunded(original: Entry, kind: RatingChangeKind, at: int, before: tuple[Rating, ...]) -> Entry:
    """Format 2's correction, for the audit: it took a game's change off, or put it on again."""
    ends = (original.after, original.before)
    start, end = ends if kind == "undone" else ends[::-1]
    return Entry(kind, at, original.duel, before, tuple(map(_moved, before, start, end)))


def _moved(now: Rating, start: Rating, end: Rating) -> Rating:
    if now == start:
        return end
    if not (games := now.games + end.games - start.games):
        return UNRATED
    return replace(now, rating=round(now.rating + end.rating - start.rating, 4), games=games)
