"""What each player is told of their challenges."""

from fivefold.api.views import InboxKind
from fivefold.games.events import ChallengeAccepted, ChallengeDeclined, ChallengeSent, GameFinished
from fivefold.games.history import LogEntry
from fivefold.players.inbox import InboxRow
from fivefold_ranking.changes import Changes


def project(entry: LogEntry, changes: Changes) -> None:
    event = entry.event
    if isinstance(event, ChallengeSent):
        _tell(entry, "challenged", entry.players[0], changes)
    elif isinstance(event, ChallengeAccepted):
        _tell(entry, "accepted", entry.players[event.seat], changes)
    elif isinstance(event, ChallengeDeclined):
        _tell(entry, "declined", entry.players[event.seat], changes)
    elif isinstance(event, GameFinished) and len(entry.players) > 1:
        _tell(entry, "finished", "", changes)


def _tell(entry: LogEntry, kind: InboxKind, actor: str, changes: Changes) -> None:
    row = InboxRow(entry.event.at, entry.game, entry.version, kind, entry.rules, actor)
    changes.games.append((entry.game, entry.players))
    for player in entry.players:
        if player != actor:
            changes.add(changes.key("inbox", player), str(row))
