"""Each player's best full card, for its month and for all time."""

from fivefold import ids
from fivefold.features.games.history import LogEntry
from fivefold_ranking.best_cards import cards_in
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    for (player, rules, period), row in cards_in(entry, changes.time_zone):
        if not ids.is_bot(player):
            changes.offer(f"{rules}/{period}", row)
