"""What can happen in a tournament, as it is stored.

This is a storage contract. Never renumber a tag or move a field; add fields at the end.
"""

from typing import NamedTuple

from msgspec import Struct

from fivefold.api import tournaments as api

EDITION = 2
"""That of the rules by which a tournament that is seeded now is played."""


class Terms(NamedTuple):
    name: str
    """Empty in a stored event since format 3. `names` keeps it."""
    rules: str
    format: api.Format
    turn_seconds: int
    rounds: int | None = None
    starts_at: int | None = None


class Pairing(NamedTuple):
    players: tuple[str, ...]
    game: str | None
    """None for a bye."""


class Seat(NamedTuple):
    """How a game went for one of its players."""

    total: int
    played: bool
    """They threw the dice."""
    left: api.WayOut | None = None

    @property
    def is_absent(self) -> bool:
        return self.left == "timed_out" and not self.played


class _Event(Struct, array_like=True, frozen=True, gc=False):
    at: int
    idempotency_hash: bytes


class TournamentCreated(_Event, tag=1, frozen=True):
    organiser: str
    terms: Terms


class PlayerJoined(_Event, tag=2, frozen=True):
    player: str


class PlayerLeft(_Event, tag=3, frozen=True):
    player: str
    barred: bool
    """They were banned or erased."""
    absent: bool = False
    """Their time ran out in a game that they never played."""


class TournamentStarted(_Event, tag=4, frozen=True):
    """Nobody can join any more."""


class PlayersSeeded(_Event, tag=5, frozen=True):
    seeds: tuple[str, ...]
    ratings: tuple[float, ...]
    rounds: int
    edition: int = 1


class RoundStarted(_Event, tag=6, frozen=True):
    round: int
    pairings: tuple[Pairing, ...]


class GameDecided(_Event, tag=7, frozen=True):
    game: str
    winner: str | None
    seats: tuple[Seat, ...] = ()
    """Empty before format 3."""


class TieReplayed(_Event, tag=8, frozen=True):
    pairing: Pairing


class TournamentFinished(_Event, tag=9, frozen=True):
    ending: api.Ending
    winner: str | None
    wins: tuple[str, ...]
    """The games that the winner won. A void of one takes the title."""


class TournamentCancelled(_Event, tag=10, frozen=True):
    ending: api.Ending
    told: tuple[str, ...] = ()
    """Those who were still in it. Empty before format 3."""


Ending = TournamentFinished | TournamentCancelled
Event = (
    TournamentCreated
    | PlayerJoined
    | PlayerLeft
    | TournamentStarted
    | PlayersSeeded
    | RoundStarted
    | GameDecided
    | TieReplayed
    | Ending
)
