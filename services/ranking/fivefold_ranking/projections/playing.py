"""The duels and tables that are in play."""

from fivefold.features.games.events import GameFinished, GameStarted
from fivefold.features.games.history import LogEntry
from fivefold.features.games.lists import game_row
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    if len(entry.players) > 1 and isinstance(entry.event, GameStarted | GameFinished):
        change = changes.add if isinstance(entry.event, GameStarted) else changes.remove
        change(changes.key("playing"), game_row(entry.opened_at, entry.game))
