"""What can be asked of the pools. Each is safe to repeat."""

from typing import ClassVar

from msgspec import Struct

from fivefold.features.pools.events import Pool, Reason
from fivefold.features.pools.state import Search


class _Command(Struct, array_like=True, frozen=True, gc=False):
    pass


class Join(_Command, tag=1, frozen=True):
    pool: Pool
    rating: float
    after: str | None = None
    """The game of the player's last search, if that has ended."""


class Leave(_Command, tag=2, frozen=True):
    frees_room: ClassVar[bool] = True


class Pair(_Command, tag=3, frozen=True):
    """The matchmaker's command to pair two searches, as it read them."""

    searches: tuple[Search, Search]
    game: str


class Drop(_Command, tag=4, frozen=True):
    """The matchmaker's command to end a search, as it read it."""

    frees_room: ClassVar[bool] = True
    search: Search
    reason: Reason


Command = Join | Leave | Pair | Drop


def players_of(command: Command, sender: str) -> list[str]:
    if isinstance(command, Pair):
        return [search.player for search in command.searches]
    return [command.search.player if isinstance(command, Drop) else sender]
