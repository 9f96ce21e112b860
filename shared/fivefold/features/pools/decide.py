"""The rules of the pools. A command that has been overtaken gives no event."""

from fivefold.features.pools.commands import Command, Drop, Join, Pair
from fivefold.features.pools.events import Event, Paired, SearchBegan, SearchEnded
from fivefold.features.pools.state import Searches


def decide(searches: Searches, command: Command, player: str, now: int) -> list[Event]:
    if isinstance(command, Pair):
        first, second = command.searches
        both_wait = all(
            searches.get(one.player) == one and not one.paired for one in (first, second)
        )
        if not both_wait or first.pool != second.pool or first.player == second.player:
            return []
        return [Paired(now, (first.player, second.player), first.pool, command.game)]
    if isinstance(command, Drop):
        is_same = searches.get(command.search.player) == command.search
        return [SearchEnded(now, command.search.player, command.reason)] if is_same else []
    search = searches.get(player)
    if not isinstance(command, Join):
        return [SearchEnded(now, player, "left")] if search and not search.left else []
    began = SearchBegan(now, player, command.pool, command.rating)
    if search is None:
        return [began]
    if search.paired:
        is_over = search.left or search.paired.game == command.after
        return [SearchEnded(now, player, "over"), began] if is_over else []
    return [] if search.pool == command.pool else [SearchEnded(now, player, "left"), began]
