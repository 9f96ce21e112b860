"""Tells the entrants of a cancelled tournament, in their inboxes."""

from fivefold.features.changes import Changes
from fivefold.features.players.inbox import InboxRow
from fivefold.features.tournaments.events import TournamentCancelled
from fivefold.features.tournaments.history import LogEntry


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    """These rows are few, so they stay in Redis when their tournament is archived."""
    if isinstance(event := entry.event, TournamentCancelled) and event.told:
        row = InboxRow(
            at=event.at,
            game=entry.tournament,
            version=entry.version,
            kind="tournament_cancelled",
            rules=entry.created.terms.rules,
            player="",
        )
        changes.games.append(("", event.told))
        for player in event.told:
            changes.add(changes.key("inbox", player), str(row))
