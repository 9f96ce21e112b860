"""What each player is told of their challenges."""

from fivefold.features.games.history import LogEntry
from fivefold.features.players.inbox import rows_of
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    if rows := rows_of(entry):
        changes.games.append((entry.game, entry.players))
    for player, row in rows:
        changes.add(changes.key("inbox", player), row)


def evict(entry: LogEntry, changes: Changes) -> None:
    for player, row in rows_of(entry):
        changes.evict(player, row)
