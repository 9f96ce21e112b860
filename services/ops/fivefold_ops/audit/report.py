"""What an audit found. This is the JSON that `fivefold audit --json` prints."""

import math
from collections import Counter
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from fivefold import declared
from fivefold.features.games.check import Finding


class Dice(Struct):
    thrown: int
    faces: list[int]
    chi_square: float | None
    p_value: float | None
    """The chance that fair dice fall at least this unevenly. None with too few to tell."""


class Pinned(Struct):
    """A fingerprint that was saved or checked."""

    file: str
    at: str
    games: int
    events: int
    digest: str


class Report(Struct):
    ok: bool
    games: int
    events: int
    faults: int
    findings: list[Finding]
    whole_store: bool
    """False with a filter: then only the games and their log entries are checked."""
    projection_lag: int | None
    dice: Dice
    seconds: float
    checked: dict[str, int] = {}
    """How many of each feature's things. A filter leaves them out."""
    unchecked_boards: list[str] = []
    """Named boards that have stopped, or were not built with the audit's plugins."""
    saved: Pinned | None = None
    against: Pinned | None = None
    fair_play: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        """Each count is a field of its own, which is null if it was not checked."""
        fields = asdict(self)
        del fields["checked"]
        return fields | {name: self.checked.get(name) for name in declared.audited()}


def dice_report(counts: Counter[int]) -> Dice:
    faces = [counts[face] for face in range(1, 7)]
    due = sum(faces) / 6
    if due < 5:
        return Dice(sum(faces), faces, None, None)
    chi = sum((count - due) ** 2 for count in faces) / due
    # The upper tail of the chi-square distribution with 5 degrees of freedom.
    tail = math.erfc(math.sqrt(chi / 2))
    tail += math.sqrt(2 * chi / math.pi) * math.exp(-chi / 2) * (1 + chi / 3)
    return Dice(sum(faces), faces, chi, min(1.0, tail))
