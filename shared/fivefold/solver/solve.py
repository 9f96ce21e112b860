"""Builds a rule set's table, and reads positions from it."""

from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from typing import Protocol

import numpy as np

from fivefold.api.coach import Hint, Move
from fivefold.rules import Card, RuleSet
from fivefold.solver.holds import Faces, Values, holds_in, row_of
from fivefold.solver.scoring import Scoring
from fivefold.solver.turn import Turn

scoring_of = cache(Scoring)

Progress = Callable[[int, int], None]
"""Called with how many rows are done, and how many there are."""


class Seat(Protocol):
    """A seat of the game's state, or of its public view."""

    @property
    def card(self) -> Card: ...
    @property
    def upper_total(self) -> int: ...
    @property
    def total(self) -> int: ...


def build_table(rules: RuleSet, progress: Progress | None = None) -> Values:
    """The points still to come at the start of a turn, for every card and upper total."""
    scoring = scoring_of(rules)
    table = np.zeros(scoring.shape)
    rows = list(scoring.open_rows())
    for done, row in enumerate(rows):
        low = scoring.lowest_hopeful(row)
        table[row, low:] = Turn(scoring, table, row, slice(low, None)).holds(0)[row_of(())]
        # With the bonus out of reach, as much is to come as when it has been earned.
        table[row, :low] = table[row, -1]
        if progress and not done % 256:
            progress(done, len(rows))
    return table


class Solver:
    """Expected final totals under best solo play."""

    def __init__(self, rules: RuleSet, table: Values) -> None:
        self.rules = rules
        self.par = float(table[0, 0])
        self._scoring = scoring = scoring_of(rules)
        self._table = table
        # A turn is asked about after each of its throws. A kept one takes about 20 KB.
        self._turn = lru_cache(maxsize=256)(lambda row, column: Turn(scoring, table, row, column))

    def expected(self, seat: Seat) -> float:
        """Returns the expected total before a turn's first throw, or on a full card."""
        return seat.total + float(self._table[self._cell(seat)])

    def turn(self, seat: Seat) -> Turn:
        return self._turn(*self._cell(seat))

    def hint(self, seat: Seat, dice: Faces, throws: int) -> Hint:
        """Every move, best first. Among equals, boxes come first, then the larger holds."""
        if not throws:
            expected = self.expected(seat)
            return Hint(expected, [Move(hold=(), expected=expected)])
        row, column = self._cell(seat)
        turn, total = self._turn(row, column), seat.total
        entry = turn.entries.item
        moves = [
            Move(box=box, expected=total + entry(number))
            for box, number in self._scoring.boxes_for(dice, row).items()
        ]
        if throws < self.rules.throws:
            hold = turn.holds(throws).item
            moves += [
                Move(hold=positions, expected=total + hold(number))
                for number, positions in holds_in(dice).items()
            ]
        moves.sort(key=attrgetter("expected"), reverse=True)
        return Hint(moves[0].expected, moves)

    def _cell(self, seat: Seat) -> tuple[int, int]:
        return self._scoring.row_of(seat.card), self._scoring.column_of(seat.upper_total)
