"""Each player's best full card, for its month and for all time."""

from fivefold import ids, times
from fivefold.boards.rows import BoardRow
from fivefold.games.events import GameFinished
from fivefold.games.history import LogEntry
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    event = entry.event
    if not isinstance(event, GameFinished) or entry.practice:
        return
    for player, seat in zip(entry.players, event.seats, strict=True):
        if seat.full_card and not ids.is_bot(player):
            row = BoardRow(seat.total, event.at, entry.game, player)
            for period in (times.month_of(event.at, changes.time_zone), times.ALL_TIME):
                changes.offer(f"{entry.rules}/{period}", row)
