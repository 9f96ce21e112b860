"""The list of tournaments, and those that each player has won."""

from typing import get_args

import msgspec

from fivefold.api.tournaments import TournamentStatus
from fivefold.features.changes import Changes
from fivefold.features.tournaments.events import GameDecided, TournamentFinished
from fivefold.features.tournaments.history import LogEntry
from fivefold.features.tournaments.lists import ALL, Summary, claim


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    if isinstance(event := entry.event, GameDecided):
        return
    finished = event if isinstance(event, TournamentFinished) else None
    row = f"{entry.created.at:013}:{entry.tournament}"
    summary = Summary(entry.created, entry.status, entry.entrants, finished)
    changes.put(changes.key("summary"), entry.tournament, msgspec.json.encode(summary).decode())
    for status in (ALL, *get_args(TournamentStatus)):
        change = changes.add if status in (ALL, entry.status) else changes.remove
        change(changes.key("listed", status), row)
    if finished and finished.winner:
        claim(changes, entry.tournament, finished.winner)
