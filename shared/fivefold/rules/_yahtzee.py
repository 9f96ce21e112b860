from fivefold.rules._ruleset import (
    UPPER_BOXES,
    Card,
    Dice,
    RuleSet,
    five_equal,
    highest_face,
    in_a_row,
    three_and_two,
)


class Yahtzee(RuleSet):
    """The casual game: no joker, and five equal dice always make a full house."""

    id = "yahtzee"
    name = "Yahtzee"
    five_box = "yahtzee"
    upper_target = 63
    upper_bonus = 35
    boxes = (
        *UPPER_BOXES,
        "three_of_a_kind",
        "four_of_a_kind",
        "full_house",
        "small_straight",
        "large_straight",
        "chance",
        "yahtzee",
    )

    def _lower_points(self, dice: Dice) -> dict[str, int]:
        return {
            "three_of_a_kind": sum(dice) if highest_face(dice, 3) else 0,
            "four_of_a_kind": sum(dice) if highest_face(dice, 4) else 0,
            "full_house": 25 if three_and_two(dice) or five_equal(dice) else 0,
            "small_straight": 30 if in_a_row(dice, 4) else 0,
            "large_straight": 40 if in_a_row(dice, 5) else 0,
            "chance": sum(dice),
            "yahtzee": 50 if five_equal(dice) else 0,
        }

    def earned_extra_bonus(self, dice: Dice, card: Card, points: int) -> int:
        return 100 if points and card.get("yahtzee") == 50 and five_equal(dice) else 0
