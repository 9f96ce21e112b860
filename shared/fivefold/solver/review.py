"""Splits each seat's total into par, luck and mistakes."""

from collections.abc import Iterable

from fivefold.api.coach import Analysis, CurvePoint, Decision, Move, SeatAnalysis
from fivefold.features.games.events import BoxScored, DiceRolled, Event, GameStarted
from fivefold.features.games.state import Game, evolve
from fivefold.solver.holds import roll_of, row_of
from fivefold.solver.solve import Solver

# Equally good moves differ by rounding error, which stays far below this.
_SAME = 1e-9


class Review:
    """Takes a game's events one at a time, so that a server can do other work in between."""

    def __init__(self, solver: Solver, game: str) -> None:
        self._solver = solver
        self.game = Game(game)
        self.analysis = Analysis(game, [])

    def add(self, event: Event) -> None:
        game, par = self.game, self._solver.par
        version = game.version + 1
        if isinstance(event, GameStarted):
            self.analysis.seats = [
                SeatAnalysis(player, par, 0.0, 0.0, 0, [], [CurvePoint(version, par)])
                for player in event.players
            ]
        elif isinstance(event, DiceRolled):
            self._throw(event, version)
        elif isinstance(event, BoxScored):
            self._score(event, version)
        evolve(game, event)

    def _throw(self, event: DiceRolled, version: int) -> None:
        game, seat, found = self.game, self.game.seats[event.seat], self.analysis.seats[event.seat]
        turn = self._solver.turn(seat)
        if game.throws:
            held = row_of(game.dice[place] for place in game.held)
            before = seat.total + turn.holds(game.throws).item(held)
            self._judge(found, Move(hold=game.held, expected=before), version)
        else:
            before = self._solver.expected(seat)
        after = seat.total + turn.rolls(game.throws + 1).item(roll_of(event.dice))
        found.luck += after - before
        found.curve.append(CurvePoint(version, after))

    def _score(self, event: BoxScored, version: int) -> None:
        found = self.analysis.seats[event.seat]
        played = next(move for move in self._moves() if move.box == event.box)
        self._judge(found, played, version)
        found.total += event.points + event.upper_bonus + event.extra_bonus
        found.curve.append(CurvePoint(version, played.expected))

    def _judge(self, found: SeatAnalysis, played: Move, version: int) -> None:
        # The curve's last point is the worth of these dice, which is that of the best move.
        best = played if found.curve[-1].expected - played.expected < _SAME else self._moves()[0]
        cost = best.expected - played.expected
        found.mistakes += cost
        game = self.game
        found.decisions.append(Decision(version, game.dice, game.throws, played, best, cost))

    def _moves(self) -> list[Move]:
        game = self.game
        return self._solver.hint(game.seats[game.turn], game.dice, game.throws).moves


def analyse(solver: Solver, game: str, history: Iterable[Event]) -> Analysis:
    review = Review(solver, game)
    for event in history:
        review.add(event)
    return review.analysis
