"""A rule set's scoring as arrays, filled in by asking the rules.

The solver takes two things for granted, and a test holds every rule set to them:

- of a card, the rules read only which boxes are filled, the upper total up to its target, and
  whether the box for five equal dice holds more than 0;
- only five equal dice score differently from one card to another.
"""

from collections.abc import Iterator

import numpy as np

from fivefold.rules import Card, Dice, RuleSet
from fivefold.solver.holds import ROLLS, Values, roll_of

_FIVE_EQUAL = [(face,) * 5 for face in range(1, 7)]
_FIVE_EQUAL_ROLLS = [roll_of(dice) for dice in _FIVE_EQUAL]

Entry = tuple[str, int, int]
"""What a move writes: the box, its points and the extra bonus."""

_NOT_ALLOWED = 0


class Scoring:
    """A table has a row for each card and a column for each upper total.

    A row's number has a bit for each filled box, and with an extra bonus a top bit for a scored
    five box.
    """

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self._bits = {box: 1 << place for place, box in enumerate(rules.boxes)}
        self._full = (1 << len(rules.boxes)) - 1
        self._five = self._bits.get(rules.five_box, 0)
        self._five_scored = self._full + 1 if rules.extra_bonus else 0
        self._five_points = rules.points(_FIVE_EQUAL[-1]).get(rules.five_box, 0)
        self._upper_bests = {self._bits[box]: rules.best[box] for box in rules.upper_boxes}
        self.shape = (self._full + 1 + self._five_scored, rules.upper_target + 1)

        entries = sorted(set(self._every_entry()))
        self._numbers = {entry: number for number, entry in enumerate(entries, 1)}
        uppers = range(self.shape[1])
        self._gains = np.array(
            [[-np.inf for _ in uppers], *([self._gain(e, up) for up in uppers] for e in entries)]
        )
        self._next_uppers = np.array(
            [[0 for _ in uppers], *([self._next_upper(e, up) for up in uppers] for e in entries)]
        )
        self._next_bits = np.array([0, *(self.row_of({box: points}) for box, points, _ in entries)])
        self._plain = np.array([self._choices(dice, {}) for dice in ROLLS]).T

    def row_of(self, card: Card) -> int:
        row = sum(map(self._bits.__getitem__, card))
        return row | self._five_scored if card.get(self.rules.five_box) else row

    def column_of(self, upper_total: int) -> int:
        return min(upper_total, self.rules.upper_target)

    def open_rows(self) -> Iterator[int]:
        """Every card with an open box, each after all the cards that it can become."""
        for filled in reversed(range(self._full)):
            yield filled
            if self._five_scored and filled & self._five:
                yield filled | self._five_scored

    def lowest_hopeful(self, row: int) -> int:
        """The lowest upper total from which this card can still reach the target."""
        to_come = sum(best for bit, best in self._upper_bests.items() if not row & bit)
        return max(0, self.rules.upper_target - to_come)

    def worth_of_entries(self, table: Values, row: int, column: int | slice) -> Values:
        """The points that each entry brings now, plus those still to come after it."""
        starts = (row | self._next_bits) * self.shape[1]
        cells = (self._next_uppers[:, column].T + starts).T
        worth: Values = self._gains[:, column] + table.take(cells)
        return worth

    def worth_of_rolls(self, entries: Values, row: int) -> Values:
        """What each roll is worth in its best box."""
        places = [place for place, bit in enumerate(self._bits.values()) if not row & bit]
        choices = self._plain
        if row & self._five_scored or (self.rules.joker and row & self._five):
            card, choices = self._card_for(row), choices.copy()
            choices.T[_FIVE_EQUAL_ROLLS] = [self._choices(dice, card) for dice in _FIVE_EQUAL]
        worth: Values = np.maximum.reduce(entries.take(choices.take(places, 0), 0))
        return worth

    def boxes_for(self, dice: Dice, row: int) -> dict[str, int]:
        """The allowed boxes, each with its entry's number."""
        return {
            entry[0]: self._numbers[entry] for entry in self._entries(dice, self._card_for(row))
        }

    def _card_for(self, row: int) -> Card:
        card = {box: 0 for box, bit in self._bits.items() if row & bit}
        if row & self._five_scored:
            card[self.rules.five_box] = self._five_points
        return card

    def _entries(self, dice: Dice, card: Card) -> list[Entry]:
        extra_bonus = self.rules.earned_extra_bonus
        return [
            (box, points, extra_bonus(dice, card, points))
            for box, points in self.rules.options(dice, card).items()
        ]

    def _choices(self, dice: Dice, card: Card) -> list[int]:
        numbers = dict.fromkeys(self.rules.boxes, _NOT_ALLOWED)
        for entry in self._entries(dice, card):
            numbers[entry[0]] = self._numbers[entry]
        return list(numbers.values())

    def _every_entry(self) -> Iterator[Entry]:
        for dice in ROLLS:
            yield from self._entries(dice, {})
        # Jokers and bonuses show when a box is the first or the last to be filled after the five.
        for filled in (self._five, *(self._full ^ bit for bit in self._bits.values())):
            for row in (filled, filled | self._five_scored if filled & self._five else filled):
                for dice in _FIVE_EQUAL:
                    yield from self._entries(dice, self._card_for(row))

    def _gain(self, entry: Entry, upper_total: int) -> int:
        box, points, extra_bonus = entry
        return points + extra_bonus + self.rules.earned_upper_bonus(upper_total, box, points)

    def _next_upper(self, entry: Entry, upper_total: int) -> int:
        box, points, _ = entry
        return self.column_of(
            upper_total + points if box in self.rules.upper_boxes else upper_total
        )
