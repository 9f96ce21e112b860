"""What a player's rating is once some of their games no longer count."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fivefold.api.views import RatingChangeKind
from fivefold.features.ratings.entries import UNRATED, Duel, Entry, Rating, rated


class _Game(NamedTuple):
    id: str
    at: int
    score: float
    opponent: Rating


class Career:
    """One player's rated games in one rule set, each with the opponent's recorded rating."""

    def __init__(self, player: str, entries: Iterable[Entry] = ()) -> None:
        self._player = player
        self._games: list[_Game] = []
        self._places: dict[str, int] = {}
        self._undone: set[str] = set()
        # The rating after each number of games. A run of voids then replays only what each changes.
        self._ratings = [UNRATED]
        for entry in entries:
            self.take(entry)

    def take(self, entry: Entry) -> None:
        """Takes in the next entry of the rating stream that moved this player's rating."""
        duel = entry.duel
        if entry.kind != "played":
            self.correct(duel.game, entry.kind)
            return
        seat = duel.players.index(self._player)
        self._places[duel.game] = len(self._games)
        self._games.append(_Game(duel.game, duel.at, duel.scores[seat], entry.before[1 - seat]))

    def correct(self, game: str, kind: RatingChangeKind) -> None:
        (self._undone.add if kind == "undone" else self._undone.discard)(game)
        del self._ratings[self._places[game] + 1 :]

    def rating(self) -> Rating:
        for game in self._games[len(self._ratings) - 1 :]:
            rating = self._ratings[-1]
            if game.id not in self._undone:
                rating = rated(rating, game.opponent, game.score, game.at)
            self._ratings.append(rating)
        return self._ratings[-1]


def corrected(
    duel: Duel,
    kind: RatingChangeKind,
    at: int,
    before: tuple[Rating, ...],
    careers: Mapping[int, Career],
) -> Entry:
    """Undoes or restores a duel in the careers of some seats. Any other seat keeps its rating."""
    after = list(before)
    for seat, career in careers.items():
        career.correct(duel.game, kind)
        after[seat] = career.rating()
    return Entry(kind, at, duel, before, tuple(after), seats=tuple(sorted(careers)))
