"""Each player's active and ended games."""

from fivefold.features.games.events import Ending
from fivefold.features.games.history import LogEntry
from fivefold.features.games.lists import game_row
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    row = game_row(entry.opened_at, entry.game)
    changes.games.append((entry.game, entry.players))
    for player in entry.players:
        if entry.version == 1:
            changes.add(changes.key("active", player), row)
        elif isinstance(entry.event, Ending):
            changes.remove(changes.key("active", player), row)
            changes.add(changes.key("ended", player), row)


def evict(entry: LogEntry, changes: Changes) -> None:
    if isinstance(entry.event, Ending):
        for player in entry.players:
            changes.evict(player, game_row(entry.opened_at, entry.game))
