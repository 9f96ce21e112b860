"""One turn, solved backwards from its last throw."""

from fivefold.solver.holds import Values, after_throw, with_best_hold
from fivefold.solver.scoring import Scoring


class Turn:
    """The points still to come, at every step of a turn that starts from one cell of the table.

    Steps are worked out on first use: a player with no throws left needs only `entries`.
    """

    def __init__(self, scoring: Scoring, table: Values, row: int, column: int | slice) -> None:
        self._scoring = scoring
        self._row = row
        self._rolls: dict[int, Values] = {}
        self._holds: dict[int, Values] = {}
        self.entries = scoring.worth_of_entries(table, row, column)

    def rolls(self, throws: int) -> Values:
        """What each roll is worth once this many throws are made."""
        if throws not in self._rolls:
            last = self._scoring.rules.throws
            self._rolls[throws] = (
                self._scoring.worth_of_rolls(self.entries, self._row)
                if throws == last
                else with_best_hold(self.holds(throws), self.rolls(last))
            )
        return self._rolls[throws]

    def holds(self, throws: int) -> Values:
        """What each hold is worth once this many throws are made."""
        if throws not in self._holds:
            self._holds[throws] = after_throw(self.rolls(throws + 1))
        return self._holds[throws]
