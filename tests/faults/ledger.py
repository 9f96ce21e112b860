"""What clients were told and what subscribers saw, for the checks to hold the store against."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field


@dataclass
class Command:
    player: str
    verb: str
    game: str | None
    fields: dict
    key: str
    reply: dict | None = None
    """The game as its acknowledgement showed it."""


@dataclass
class Ledger:
    acknowledged: dict = field(default_factory=lambda: defaultdict(list))
    """Each game's commands, in order."""
    refused: list = field(default_factory=list)
    """Commands that were refused for certain, and never sent again."""
    watched: dict = field(default_factory=lambda: defaultdict(list))
    """Each game's events, as its subscriber got them."""
    results: list = field(default_factory=list)
    """What the subscriber of the results feed got."""
    setbacks: Counter = field(default_factory=Counter)
    """Tries that had to be repeated, by cause."""
    looks_back: int = 0
    """How often an ended game was read, and its first command repeated."""
    alarms: list = field(default_factory=list)
    """Broken promises that a client noticed by itself."""

    @property
    def moves(self):
        return sum(map(len, list(self.acknowledged.values())))
