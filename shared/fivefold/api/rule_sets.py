"""A rule set as the API shows it: all that a client needs to draw its card and to score dice."""

from typing import Annotated, Literal

from msgspec import Struct

from fivefold.api import fields
from fivefold.api.fields import doc
from fivefold.rules import RULES, RuleSet, from_table
from fivefold.rules._description import plain_name

Name = Annotated[str, doc("Its name in English, or else in its first language.")]
Names = Annotated[dict[str, str], doc("Its name by language. For any other, use `name`.")]


class BoxExample(Struct):
    dice: Annotated[tuple[int, ...], doc("Five dice. Those that meet the condition come first.")]
    points: Annotated[int, doc("What they score in this box.")]


class BoxRule(Struct):
    """At most one of `face`, `alike`, `run` and `faces` is set. With none, any dice will do."""

    id: Annotated[str, doc("Its key in a card.")]
    name: Name
    names: Names
    face: Annotated[int | None, doc("Makes it an upper box, for the dice of this face.")]
    alike: Annotated[
        tuple[int, ...] | None, doc("It needs groups of at least these sizes, of different faces.")
    ]
    run: Annotated[int | None, doc("It needs so many faces in a row.")]
    faces: Annotated[tuple[int, ...] | None, doc("It needs all of these faces.")]
    five_alike: Annotated[bool, doc("Five equal dice meet the condition too.")]
    points: Annotated[
        int | Literal["matched", "all"],
        doc("A number, the sum of the dice that best meet the condition, or the sum of all five."),
    ]
    plus: Annotated[int, doc("Is added when the condition is met.")]
    example: Annotated[BoxExample, doc("Dice that score here.")]


class Rules(Struct):
    id: fields.Id
    name: Name
    boxes: Annotated[list[str], doc("Its boxes, in the order of the card.")]
    upper_target: Annotated[int, doc("The sum of the upper boxes that earns the bonus, or 0.")]
    upper_bonus: fields.UpperBonus
    names: Names
    card: Annotated[list[BoxRule], doc("How each box scores, in the order of `boxes`.")]
    throws: Annotated[int, doc("The most throws in a turn, from 1 to 5.")]
    five_box: Annotated[str | None, doc("The box for five equal dice, if there is one.")]
    extra_bonus: Annotated[int, doc("For five equal dice once `five_box` holds points, or 0.")]
    extra_bonus_for_zero: Annotated[bool, doc("It is earned even if the chosen box shows 0.")]
    joker: Annotated[
        bool,
        doc(
            "Once `five_box` is filled, five equal dice must go in the upper box of their face;"
            " or else in a lower box, whose condition they meet; or else in any upper box."
        ),
    ]
    shipped: Annotated[bool, doc("It comes with Fivefold. The others are this site's own.")]
    retired: Annotated[bool, doc("It starts no new games, and keeps its history and boards.")]

    def rule_set(self) -> RuleSet:
        """Returns the set that scores dice as this says. Raises `RulesError` if it is unsound."""
        upper = {"target": self.upper_target, "points": self.upper_bonus}
        extra = {"points": self.extra_bonus, "even_for_zero": self.extra_bonus_for_zero}
        keys = ("face", "alike", "run", "faces", "five_alike", "points", "plus")
        boxes = {
            box.id: {key: value for key in keys if (value := getattr(box, key)) is not None}
            | {"name": box.names}
            for box in self.card
        }
        table = {
            "id": self.id,
            "name": self.names,
            "throws": self.throws,
            "upper_bonus": upper if self.upper_bonus else False,
            "extra_bonus": extra if self.extra_bonus else False,
            "joker": self.joker,
            "boxes": boxes,
        }
        return from_table(table, {})


def public_rules(rules: RuleSet, retired: bool = False) -> Rules:
    card = [
        BoxRule(
            id=key,
            name=plain_name(box.name, key),
            names=box.name,
            face=box.face,
            alike=box.alike,
            run=box.run,
            faces=box.faces,
            five_alike=box.five_alike,
            points=box.points,
            plus=box.plus,
            example=BoxExample(rules.examples[key], rules.points(rules.examples[key])[key]),
        )
        for key, box in rules.description.boxes.items()
    ]
    return Rules(
        id=rules.id,
        name=rules.name,
        boxes=list(rules.boxes),
        upper_target=rules.upper_target,
        upper_bonus=rules.upper_bonus,
        names=rules.description.name,
        card=card,
        throws=rules.throws,
        five_box=rules.five_box or None,
        extra_bonus=rules.extra_bonus,
        extra_bonus_for_zero=rules.extra_bonus_for_zero,
        joker=rules.joker,
        shipped=rules.id in RULES,
        retired=retired,
    )
