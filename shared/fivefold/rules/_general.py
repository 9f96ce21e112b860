from fivefold.rules._ruleset import (
    UPPER_BOXES,
    Dice,
    RuleSet,
    five_equal,
    highest_face,
    three_and_two,
)


class General(RuleSet):
    """Fourteen boxes and no bonuses."""

    id = "general"
    name = "General"
    five_box = "general"
    boxes = (
        *UPPER_BOXES,
        "pair",
        "three_of_a_kind",
        "four_of_a_kind",
        "full_house",
        "small_straight",
        "large_straight",
        "chance",
        "general",
    )

    def _lower_points(self, dice: Dice) -> dict[str, int]:
        return {
            "pair": 2 * highest_face(dice, 2),
            "three_of_a_kind": 3 * highest_face(dice, 3),
            "four_of_a_kind": 4 * highest_face(dice, 4),
            "full_house": sum(dice) if three_and_two(dice) or five_equal(dice) else 0,
            "small_straight": 15 if set(dice) == {1, 2, 3, 4, 5} else 0,
            "large_straight": 20 if set(dice) == {2, 3, 4, 5, 6} else 0,
            "chance": sum(dice),
            "general": sum(dice) + 50 if five_equal(dice) else 0,
        }
