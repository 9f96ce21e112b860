"""What every rule set has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

Dice = Sequence[int]
Card = Mapping[str, int]

UPPER_BOXES = ("ones", "twos", "threes", "fours", "fives", "sixes")
UPPER_FACES = {box: face for face, box in enumerate(UPPER_BOXES, 1)}


class RuleSet(ABC):
    """One way to score. Its id names its behaviour for ever: changed rules get a new id."""

    id: ClassVar[str]
    name: ClassVar[str]
    boxes: ClassVar[tuple[str, ...]]
    five_box: ClassVar[str]
    """The box for five equal dice."""
    upper_target: ClassVar[int] = 0
    upper_bonus: ClassVar[int] = 0

    def __init__(self) -> None:
        self._scored: dict[tuple[int, ...], dict[str, int]] = {}

    @abstractmethod
    def _lower_points(self, dice: Dice) -> dict[str, int]:
        """What each lower box shows for these dice, given in rising order."""

    def points(self, dice: Dice) -> Mapping[str, int]:
        """What every box would show on an empty card."""
        ordered = tuple(sorted(dice))
        points = self._scored.get(ordered)
        if points is None:
            if len(ordered) != 5 or not set(ordered) <= {1, 2, 3, 4, 5, 6}:
                raise ValueError(f"Expected five dice from 1 to 6, found {list(dice)}.")
            upper = {box: face * ordered.count(face) for box, face in UPPER_FACES.items()}
            points = self._scored[ordered] = upper | self._lower_points(ordered)
        return points

    def options(self, dice: Dice, card: Card) -> dict[str, int]:
        """The boxes that these dice may go in, with what each would show."""
        options = dict(self.points(dice))
        for box in card:
            options.pop(box, None)
        return options

    def earned_upper_bonus(self, upper_total: int, box: str, points: int) -> int:
        """The upper bonus, if this move is the one that reaches the target."""
        reached = box in UPPER_FACES and upper_total < self.upper_target <= upper_total + points
        return self.upper_bonus if reached else 0

    def earned_extra_bonus(self, dice: Dice, card: Card, points: int) -> int:
        """The bonus for scoring these dice, for `points`, on this card."""
        return 0


def highest_face(dice: Dice, times: int) -> int:
    """The highest face shown at least this many times, or 0."""
    return max((face for face in dice if dice.count(face) >= times), default=0)


def five_equal(dice: Dice) -> bool:
    return dice.count(dice[0]) == 5


def three_and_two(dice: Dice) -> bool:
    return {dice.count(face) for face in dice} == {2, 3}


def in_a_row(dice: Dice, length: int) -> bool:
    return any(set(range(low, low + length)) <= set(dice) for low in range(1, 8 - length))
