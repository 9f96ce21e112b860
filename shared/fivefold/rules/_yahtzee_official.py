from fivefold.rules._ruleset import UPPER_BOXES, UPPER_FACES, Card, Dice, five_equal
from fivefold.rules._yahtzee import Yahtzee

_AS_JOKER = {"full_house": 25, "small_straight": 30, "large_straight": 40}


class YahtzeeOfficial(Yahtzee):
    """Yahtzee with the forced joker."""

    id = "yahtzee_official"
    name = "Yahtzee (official)"

    def _lower_points(self, dice: Dice) -> dict[str, int]:
        points = super()._lower_points(dice)
        return points | {"full_house": 0} if five_equal(dice) else points

    def options(self, dice: Dice, card: Card) -> dict[str, int]:
        options = super().options(dice, card)
        if "yahtzee" not in card or not five_equal(dice):
            return options
        matching = UPPER_BOXES[dice[0] - 1]
        if matching in options:
            return {matching: options[matching]}
        lower = {
            box: _AS_JOKER.get(box, points)
            for box, points in options.items()
            if box not in UPPER_FACES
        }
        return lower or options

    def earned_extra_bonus(self, dice: Dice, card: Card, points: int) -> int:
        return 100 if card.get("yahtzee") == 50 and five_equal(dice) else 0
