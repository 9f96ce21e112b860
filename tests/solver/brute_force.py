"""An exhaustive search, to hold the solver against."""

from collections import Counter
from functools import cache
from itertools import combinations, product


@cache
def throws_of(count):
    throws = Counter(tuple(sorted(dice)) for dice in product(range(1, 7), repeat=count))
    return [(dice, times / 6**count) for dice, times in throws.items()]


@cache
def kept_from(dice):
    return {kept for size in range(5) for kept in combinations(dice, size)}


class BruteForce:
    """Tries every throw, hold and box on real cards. It shares no code with the solver."""

    def __init__(self, rules):
        self.rules = rules
        self.hold, self.roll = cache(self.hold), cache(self.roll)

    def hold(self, card, upper, kept, throws):
        if len(card) == len(self.rules.boxes):
            return 0
        return sum(
            chance * self.roll(card, upper, tuple(sorted(kept + thrown)), throws + 1)
            for thrown, chance in throws_of(5 - len(kept))
        )

    def roll(self, card, upper, dice, throws):
        holds = kept_from(dice) if throws < self.rules.throws else ()
        worths = [self.hold(card, upper, kept, throws) for kept in holds]
        return max(*worths, *self.boxes(card, upper, dice).values(), 0)

    def boxes(self, card, upper, dice):
        return {
            box: points
            + self.rules.earned_upper_bonus(upper, box, points)
            + self.rules.earned_extra_bonus(dice, dict(card), points)
            + self.after(card, upper, box, points)
            for box, points in self.rules.options(dice, dict(card)).items()
        }

    def after(self, card, upper, box, points):
        """Points that can no longer matter are dropped, or three boxes would take minutes."""
        upper = min(upper + points * (box in self.rules.upper_boxes), self.rules.upper_target)
        return self.hold(card | {(box, box == self.rules.five_box and points > 0)}, upper, (), 0)
