"""What can happen in the pools, as it is stored.

This is a storage contract. Never renumber a tag or move a field; add fields at the end.
"""

from typing import Literal, NamedTuple

from msgspec import Struct

Reason = Literal["left", "lapsed", "barred", "over", "retired"]
"""The player left, was gone too long, or is banned or erased; or is done with its game."""


class Pool(NamedTuple):
    rules: str
    turn_seconds: int


class _Event(Struct, array_like=True, frozen=True, gc=False):
    at: int


class SearchBegan(_Event, tag=1, frozen=True):
    player: str
    pool: Pool
    rating: float


class SearchEnded(_Event, tag=2, frozen=True):
    player: str
    reason: Reason


class Paired(_Event, tag=3, frozen=True):
    players: tuple[str, str]
    """The first throws first."""
    pool: Pool
    game: str


Event = SearchBegan | SearchEnded | Paired
