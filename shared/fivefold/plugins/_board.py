"""What a plugin declares, and what it is given."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from fivefold.api import views
from fivefold.api.events import Event
from fivefold.rules import RULES

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_RESERVED = (*RULES, "cards", "ratings")

Combine = Literal["sum", "max", "min", "mean"]


class Game(views.Game, gc=False):
    """A finished game as the API shows it, with its events."""

    events: Sequence[Event] = ()


@dataclass(frozen=True)
class Board:
    name: str
    score: Callable[[Game, views.Seat], float | None]
    """A pure function. None adds no row."""
    combine: Combine = "sum"
    """How a player's scores make one row. With `min`, the lowest ranks first."""
    periods: Sequence[views.PeriodKind] = ("month", "all-time")
    _: KW_ONLY
    at_least: int = 1
    """A player has a row once they have this many scores in the period."""
    title: str | Mapping[str, str] = ""
    """One for all languages, or one for each."""
    version: str = ""
    """Change it to have the board built again when its module has stayed the same."""

    def __post_init__(self) -> None:
        kinds, periods = get_args(views.PeriodKind), self.periods
        if not _NAME.fullmatch(self.name) or self.name.replace("-", "_") in _RESERVED:
            raise ValueError(
                f"{self.name!r} cannot name a board. Use up to 40 of a-z, 0-9, - and _, beginning"
                f" with a letter, and none of: {', '.join(_RESERVED)}."
            )
        if not callable(self.score):
            raise TypeError(f"The score of {self.name} must be a function of a game and a seat.")
        if self.combine not in get_args(Combine):
            raise ValueError(f"The combine of {self.name} must be one of {get_args(Combine)}.")
        if type(self.at_least) is not int or not 1 <= self.at_least <= 10**9:
            raise ValueError(f"The at_least of {self.name} must be a whole number from 1 to 10**9.")
        if not periods or not set(periods) <= set(kinds) or len(set(periods)) < len(periods):
            raise ValueError(f"The periods of {self.name} must be a tuple of some of {kinds}.")
