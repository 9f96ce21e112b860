"""Finds players whose wins look arranged. See docs/operators/fair-play.md."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from msgspec import Struct

from fivefold import ids
from fivefold.features.games.conduct import conduct_in
from fivefold.features.games.state import Game

LEAST_FORFEITS = 5
LEAST_WINS = 8
FEW = 3
NEW_MS = 24 * 3600 * 1000
ONE_SIDED = 0.8
"""The share of games won from which a record is one-sided. Dice give honest players about half."""


class Wins(Struct):
    wins: int = 0
    wins_by_early_forfeit: int = 0
    wins_against_few: int = 0
    wins_against_new: int = 0


class TradedWins:
    """Adds up finished duels and tables between people."""

    def __init__(self) -> None:
        # All are by player. The last two count games by who the other seats were.
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._met: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._beaten: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, game: Game, joined: Mapping[str, int]) -> None:
        """`joined` says when the players' accounts were made."""
        if game.status != "finished" or game.practice or game.private or len(game.players) < 2:
            return
        conduct = conduct_in(game.history)
        if any(map(ids.is_bot, game.players)) or any(one.left == "removed" for one in conduct):
            return
        for seat in game.seats:
            others = [other for other in game.seats if other is not seat]
            counts, opponents = (
                self._counts[seat.player],
                ",".join(sorted(o.player for o in others)),
            )
            are_new = all(game.history[0].at - joined.get(o.player, 0) < NEW_MS for o in others)
            self._met[seat.player][opponents] += 1
            counts["games against new"] += are_new
            if seat.result == "win":
                self._beaten[seat.player][opponents] += 1
                counts["wins against new"] += are_new
                counts["early forfeits"] += all(map(game.left_early, others))

    def merge(self, other: "TradedWins") -> None:
        """Takes in games that were added elsewhere, such as in another process."""
        for name, by_player in vars(other).items():
            for player, counts in by_player.items():
                getattr(self, name)[player].update(counts)

    def weigh(self, player: str) -> tuple[list[str], Wins]:
        """Returns the reasons to doubt a player's wins, and the figures behind them."""
        counts, met, beaten = (
            one.get(player, Counter[str]()) for one in (self._counts, self._met, self._beaten)
        )
        one_sided = [won for them, won in beaten.most_common() if won >= ONE_SIDED * met[them]]
        wins = Wins(
            wins=beaten.total(),
            wins_by_early_forfeit=counts["early forfeits"],
            wins_against_few=sum(one_sided[:FEW]),
            wins_against_new=counts["wins against new"],
        )
        least_against_new = max(LEAST_WINS, ONE_SIDED * counts["games against new"])
        tests = {
            "early_forfeits": (wins.wins_by_early_forfeit, LEAST_FORFEITS),
            "few_opponents": (wins.wins_against_few, LEAST_WINS),
            "new_accounts": (wins.wins_against_new, least_against_new),
        }
        reasons = [name for name, (won, least) in tests.items() if won >= max(least, wins.wins / 2)]
        return reasons, wins
