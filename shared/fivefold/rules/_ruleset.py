"""Scores dice by a description."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import msgspec

from fivefold.rules._description import ROLLS, Box, Description, Roll, plain_name

Dice = Sequence[int]
Card = Mapping[str, int]

UPPER_BOXES = ("ones", "twos", "threes", "fours", "fives", "sixes")

_DEFAULTS = msgspec.structs.asdict(Box()) | msgspec.structs.asdict(Description(id="", boxes={}))


class RuleSet:
    """One way to score. Its id names its behaviour for ever: changed rules get a new id.

    Two sets are equal if they have the same id and score alike, whatever their names.
    """

    def __init__(self, description: Description) -> None:
        self.description = description
        boxes, upper, extra = description.boxes, description.upper_bonus, description.extra_bonus
        self.id = description.id
        self.name = plain_name(description.name, self.id)
        self.boxes = tuple(boxes)
        self.upper_boxes = {key: box.face for key, box in boxes.items() if box.face}
        """Each upper box, with its face."""
        self.five_box = next((key for key, box in boxes.items() if box.alike == (5,)), "")
        """The box for five equal dice, if there is one."""
        self.throws = description.throws
        self.upper_target = upper.target if upper else 0
        self.upper_bonus = upper.points if upper else 0
        self.extra_bonus = extra.points if extra else 0
        self.extra_bonus_for_zero = bool(extra and extra.even_for_zero)
        self.joker = description.joker
        stated = _stated(description) | {"boxes": {key: _stated(boxes[key]) for key in boxes}}
        self.packed = msgspec.msgpack.encode(stated)
        """All but the names, as `unpack` reads it."""
        self._scored: dict[Roll, dict[str, int]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleSet) and self.packed == other.packed

    def __hash__(self) -> int:
        return hash(self.packed)

    def __repr__(self) -> str:
        return f"<RuleSet {self.id}>"

    def scores_like(self, other: "RuleSet") -> bool:
        """Whether the two are equal but for the order of their boxes."""
        return unpack(self.packed).description == unpack(other.packed).description

    def points(self, dice: Dice) -> Mapping[str, int]:
        """What every box would show on an empty card."""
        roll = tuple(sorted(dice))
        return self._scored.get(roll) or self._score(roll)

    def options(self, dice: Dice, card: Card) -> dict[str, int]:
        """The boxes that these dice may go in, with what each would show."""
        roll = tuple(sorted(dice))
        options = (self._scored.get(roll) or self._score(roll)).copy()
        for box in card:
            options.pop(box, None)
        if self.joker and roll[0] == roll[4] and self.five_box in card:
            return self._as_joker(roll[0], options)
        return options

    def earned_upper_bonus(self, upper_total: int, box: str, points: int) -> int:
        """The upper bonus, if this move is the one that reaches the target."""
        if box in self.upper_boxes and upper_total < self.upper_target <= upper_total + points:
            return self.upper_bonus
        return 0

    def earned_extra_bonus(self, dice: Dice, card: Card, points: int) -> int:
        """The bonus for scoring these dice, for `points`, on this card."""
        if self.extra_bonus and card.get(self.five_box) and dice.count(dice[0]) == 5:
            return self.extra_bonus if points or self.extra_bonus_for_zero else 0
        return 0

    @cached_property
    def best(self) -> dict[str, int]:
        """The most that each box can show."""
        shown = [*map(self.points, ROLLS), *(self._jokers.values() if self.joker else ())]
        return {box: max(points.get(box, 0) for points in shown) for box in self.boxes}

    @cached_property
    def examples(self) -> dict[str, Roll]:
        """Dice that score in each box."""
        return {key: box.example() for key, box in self.description.boxes.items()}

    def _score(self, roll: Roll) -> dict[str, int]:
        if len(roll) != 5 or not set(roll) <= {1, 2, 3, 4, 5, 6}:
            raise ValueError(f"Expected five dice from 1 to 6, found {list(roll)}.")
        self._scored[roll] = {key: box.score(roll) for key, box in self.description.boxes.items()}
        return self._scored[roll]

    def _as_joker(self, face: int, options: dict[str, int]) -> dict[str, int]:
        own = {box: options[box] for box in options if self.upper_boxes.get(box) == face}
        lower = {box: points for box, points in self._jokers[face].items() if box in options}
        return own or lower or options

    @cached_property
    def _jokers(self) -> dict[int, dict[str, int]]:
        lower = {key: box for key, box in self.description.boxes.items() if not box.face}
        return {
            face: {key: box.score((face,) * 5, joker=True) for key, box in lower.items()}
            for face in range(1, 7)
        }


def _stated(part: Description | Box) -> dict[str, object]:
    """Leaves out the name and the defaults. msgspec's `omit_defaults` would compare by identity."""
    usual = _DEFAULTS | {"name": part.name}
    values = msgspec.structs.asdict(part)
    return {key: value for key, value in values.items() if value != usual.get(key)}


@lru_cache(maxsize=256)
def unpack(packed: bytes) -> RuleSet:
    """The rule set with this `packed` form. It has no names."""
    return RuleSet(msgspec.msgpack.decode(packed, type=Description))
