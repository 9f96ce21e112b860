"""What each entry of a partition log means for boards, profiles and inboxes."""

from itertools import permutations

from fivefold import ids, times
from fivefold.api.events import Result
from fivefold.api.views import InboxKind
from fivefold.eventstore.projections import BoardRow, Changes, InboxRow, game_row
from fivefold.games.events import (
    ChallengeAccepted,
    ChallengeDeclined,
    ChallengeSent,
    Ending,
    GameFinished,
)
from fivefold.games.history import LogEntry

_STANDING: dict[Result | None, int] = {"win": 2, "tie": 1, "loss": 0}


def project(entry: LogEntry, time_zone: str, changes: Changes) -> None:
    event, keys = entry.event, changes.generation
    row = game_row(entry.opened_at, entry.game)
    changes.lists.append((entry.game, entry.players))
    for player in entry.players:
        if entry.version == 1:
            changes.add(keys.active(player), row)
        elif isinstance(event, Ending):
            changes.remove(keys.active(player), row)
            changes.add(keys.ended(player), row)

    if isinstance(event, ChallengeSent):
        _tell(entry, "challenged", entry.players[0], changes)
    elif isinstance(event, ChallengeAccepted):
        _tell(entry, "accepted", entry.players[event.seat], changes)
    elif isinstance(event, ChallengeDeclined):
        _tell(entry, "declined", entry.players[event.seat], changes)
    elif isinstance(event, GameFinished):
        if len(entry.players) > 1:
            _tell(entry, "finished", "", changes)
        if not entry.practice:
            _rank(entry, event, time_zone, changes)
            _compare(entry, event, changes)


def _tell(entry: LogEntry, kind: InboxKind, actor: str, changes: Changes) -> None:
    row = InboxRow(entry.event.at, entry.game, entry.version, kind, entry.rules, actor)
    for player in entry.players:
        if player != actor:
            changes.add(changes.generation.inbox(player), str(row))


def _rank(entry: LogEntry, event: GameFinished, time_zone: str, changes: Changes) -> None:
    for player, seat in zip(entry.players, event.seats, strict=True):
        stats = changes.generation.stats(player)
        if seat.result:
            changes.count(stats, f"{entry.rules}:{seat.result}")
        if not seat.full_card:
            continue
        changes.count(stats, f"{entry.rules}:games")
        changes.count(stats, f"{entry.rules}:sum", seat.total)
        changes.raise_to(stats, f"{entry.rules}:best", seat.total)
        if not ids.is_bot(player):
            row = BoardRow(seat.total, event.at, entry.game, player)
            for period in (times.month_of(event.at, time_zone), times.ALL_TIME):
                changes.offer(f"{entry.rules}/{period}", row)


def _compare(entry: LogEntry, event: GameFinished, changes: Changes) -> None:
    """Head to head. Two who both lost at a table have settled nothing between them."""
    seats = zip(entry.players, (_STANDING.get(seat.result, 0) for seat in event.seats), strict=True)
    for (player, mine), (rival, theirs) in permutations(seats, 2):
        if mine or theirs:
            result = "tie" if mine == theirs else "win" if mine > theirs else "loss"
            changes.add(changes.generation.rivals(player), rival)
            changes.count(changes.generation.record(player), f"{rival}:{result}")
