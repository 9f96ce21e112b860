"""A rule set as data, with nothing left to look up in another set."""

from itertools import combinations_with_replacement, permutations
from typing import Literal

from msgspec import Struct

Roll = tuple[int, ...]
"""Five dice in rising order."""
Names = dict[str, str]
"""A name in each language."""

ROLLS: list[Roll] = list(combinations_with_replacement(range(1, 7), 5))


class Box(Struct, frozen=True, omit_defaults=True):
    """At most one of `face`, `alike`, `run` and `faces` is set: it is the box's condition."""

    name: Names = {}
    face: int | None = None
    alike: tuple[int, ...] | None = None
    run: int | None = None
    faces: tuple[int, ...] | None = None
    five_alike: bool = False
    points: int | Literal["matched", "all"] = "matched"
    plus: int = 0

    def score(self, roll: Roll, joker: bool = False) -> int:
        """What the box shows for these dice. A joker meets the condition of any lower box."""
        matched = self.matched(roll)
        if not matched and (joker or self.five_alike) and roll[0] == roll[4]:
            matched = (roll[0],) * (sum(self.alike or ()) or self.run or len(self.faces or ()))
        if not matched:
            return 0
        if isinstance(self.points, int):
            return self.points + self.plus
        return sum(roll if self.points == "all" else matched) + self.plus

    def matched(self, roll: Roll) -> tuple[int, ...]:
        """The dice that meet the condition with the highest sum, or none."""
        if self.face:
            return (self.face,) * roll.count(self.face)
        if self.alike:
            fits = [
                tuple(
                    face for face, size in zip(faces, self.alike, strict=True) for _ in range(size)
                )
                for faces in permutations(set(roll), len(self.alike))
            ]
        elif self.run:
            fits = [tuple(range(low, low + self.run)) for low in set(roll)]
        else:
            fits = [self.faces or roll]
        shown = (fit for fit in fits if all(fit.count(face) <= roll.count(face) for face in fit))
        return max(shown, key=sum, default=())

    def example(self) -> Roll:
        """Typical dice that score here, with those that meet the condition first."""
        rolls = [roll for roll in ROLLS if len(self.matched(roll)) >= (3 if self.face else 1)]
        most_faces = max(len(set(roll)) for roll in rolls)
        plain = [roll for roll in rolls if len(set(roll)) == most_faces]
        roll = plain[len(plain) * 2 // 3]
        matched, others = self.matched(roll), list(roll)
        for face in matched:
            others.remove(face)
        return (*matched, *others)


class UpperBonus(Struct, frozen=True):
    target: int
    points: int


class ExtraBonus(Struct, frozen=True, omit_defaults=True):
    """For five equal dice, once the box for them holds points."""

    points: int
    even_for_zero: bool = False
    """Whether it is also earned when the chosen box shows 0."""


class Description(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Its keys are those of a rule set's file, and they are stored, so none may be renamed."""

    id: str
    name: Names = {}
    throws: int = 3
    upper_bonus: UpperBonus | None = None
    extra_bonus: ExtraBonus | None = None
    joker: bool = False
    boxes: dict[str, Box]


def plain_name(names: Names, otherwise: str) -> str:
    """The name for a reader whose language is unknown or missing."""
    return names.get("en") or next(iter(names.values()), otherwise)
