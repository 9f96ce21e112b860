"""Each player's search, which is the fold of the pools' events."""

from msgspec import Struct
from msgspec.structs import replace

from fivefold.features.pools.events import Event, Paired, Pool, SearchBegan

PATIENCE_MS = {30: 20_000, 120: 20_000, 86_400: 7 * 86_400_000}
"""By pace: how long a pool keeps a player who shows no sign of being there."""


class Search(Struct, array_like=True, frozen=True, gc=False):
    """This is a storage contract."""

    player: str
    pool: Pool
    rating: float
    since: int
    paired: Paired | None = None
    left: bool = False
    """Its player left too late. It is kept so that a repeat learns of the game too."""


Searches = dict[str, Search]
"""By player. One that has ended is left out, so this is bounded by the players."""


def players_in(event: Event) -> tuple[str, ...]:
    return event.players if isinstance(event, Paired) else (event.player,)


def evolve(searches: Searches, event: Event) -> None:
    if isinstance(event, SearchBegan):
        searches[event.player] = Search(event.player, event.pool, event.rating, event.at)
    elif isinstance(event, Paired):
        for player in searches.keys() & event.players:
            searches[player] = replace(searches[player], paired=event)
    elif event.reason == "left" and (search := searches.get(event.player)) and search.paired:
        searches[event.player] = replace(search, left=True)
    else:
        searches.pop(event.player, None)
