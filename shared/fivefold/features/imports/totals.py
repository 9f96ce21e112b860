"""Which totals a full card can have under a rule set.

Only five equal dice depend on the order of the boxes, and only once their own box is filled. A
joker may go in more boxes the fuller the card is. So one order gives every total: the five box, the
upper boxes, the lower boxes, and last the upper boxes that a joker crosses off.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from fivefold.rules import Card, RuleSet
from fivefold.rules._description import ROLLS

_FIVE_EQUAL = [(face,) * 5 for face in range(1, 7)]


@cache
def possible(rules: RuleSet) -> frozenset[int]:
    plain = {box: {rules.points(roll)[box] for roll in ROLLS} for box in rules.boxes}
    totals = 0
    for order in _orders(rules):
        for five in plain.get(rules.five_box, {0}):
            totals |= _totals(rules, plain, order, five)
    return frozenset(total for total in range(totals.bit_length()) if totals >> total & 1)


def _orders(rules: RuleSet) -> Iterator[list[str]]:
    """The orders in which to fill the boxes after the five box."""
    upper = list(rules.upper_boxes)
    lower = [box for box in rules.boxes if box not in upper and box != rules.five_box]
    faces = set(rules.upper_boxes.values()) if rules.joker else set()
    for size in range(len(faces) + 1):
        for chosen in combinations(faces, size):
            last = [box for box in upper if rules.upper_boxes[box] in chosen]
            yield [*(box for box in upper if box not in last), *lower, *last]


def _totals(rules: RuleSet, plain: dict[str, set[int]], order: list[str], five: int) -> int:
    """Returns a number that has a bit for each total. Any box may also have been filled first."""
    card = {rules.five_box: five} if rules.five_box else {}
    by_upper_total = {0: 1 << five}
    for box in order:
        moves = {(points, 0) for points in plain[box]} | set(_five_equal(rules, card, box))
        following = defaultdict[int, int](int)
        for upper, totals in by_upper_total.items():
            for points, extra in moves:
                gain = points + extra + rules.earned_upper_bonus(upper, box, points)
                reached = upper + points * (box in rules.upper_boxes)
                following[min(reached, rules.upper_target)] |= totals << gain
        by_upper_total, card[box] = following, 0
    found = 0
    for totals in by_upper_total.values():
        found |= totals
    return found


def _five_equal(rules: RuleSet, card: Card, box: str) -> Iterator[tuple[int, int]]:
    """The points and the extra bonus that five equal dice can bring in a box of this card."""
    for dice in _FIVE_EQUAL:
        if (points := rules.options(dice, card).get(box)) is not None:
            yield points, rules.earned_extra_bonus(dice, card, points)
