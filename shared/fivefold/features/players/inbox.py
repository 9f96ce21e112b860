"""Each player's inbox: challenges, their answers, pairings and results."""

from typing import NamedTuple, Self, cast

from fivefold.api.views import InboxKind
from fivefold.engine import projections
from fivefold.engine.projections import Projection
from fivefold.features.changes import Changes
from fivefold.features.games.events import (
    ChallengeAccepted,
    ChallengeDeclined,
    ChallengeExpired,
    ChallengeSent,
    GameFinished,
    PlayersPaired,
)
from fivefold.features.games.history import LogEntry
from fivefold.store.archive import ArchiveDown
from fivefold.store.opening import Store

INBOX = Projection("inbox", {"inbox": "zset", "inbox_evicted": "hash"}, evicts="inbox")


class InboxRow(NamedTuple):
    at: int
    game: str
    """Or the tournament that is cancelled."""
    version: int
    kind: InboxKind
    rules: str
    player: str

    @property
    def subject(self) -> dict[str, str | None]:
        if self.kind == "tournament_cancelled":
            return {"game": None, "tournament": self.game}
        return {"game": self.game}

    def __str__(self) -> str:
        return f"{self.at:013}:{self.game}:{self.version:05}:{self.kind}:{self.rules}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        at, game, version, kind, rules, player = member.decode().split(":")
        return cls(int(at), game, int(version), cast(InboxKind, kind), rules, player)


def rows_of(entry: LogEntry) -> list[tuple[str, str]]:
    """Gives each player who is told of a log entry, with their inbox row."""
    event, told = entry.event, None
    if isinstance(event, ChallengeSent):
        told = "challenged", entry.players[0]
    elif isinstance(event, ChallengeAccepted):
        told = "accepted", entry.players[event.seat]
    elif isinstance(event, ChallengeDeclined):
        told = "declined", entry.players[event.seat]
    elif isinstance(event, ChallengeExpired):
        told = "expired", ""
    elif isinstance(event, PlayersPaired):
        told = "paired", ""
    elif isinstance(event, GameFinished) and len(entry.players) > 1:
        told = "finished", ""
    if not told:
        return []
    kind, actor = cast(InboxKind, told[0]), told[1]
    row = str(InboxRow(event.at, entry.game, entry.version, kind, entry.rules, actor))
    return [(player, row) for player in entry.players if player != actor]


async def read_rows(
    store: Store, player: str, before: str, limit: int, read_up_to: str, *, or_recent: bool = False
) -> tuple[list[InboxRow], int]:
    """Rows, newest first, and how many in the whole inbox are unread.

    With `or_recent`, an archive that cannot be reached is left out. That is for what play needs.
    """
    (rows, unread), evicted = await projections.read_with_evicted(
        store,
        INBOX,
        player,
        lambda live: [
            projections.newest(live.key("inbox", player), before, limit),
            ("ZLEXCOUNT", live.key("inbox", player), f"({read_up_to}", "+"),
        ],
    )
    unread += 0 if read_up_to else evicted.rows
    try:
        mine = f"FROM inbox WHERE player = ? AND {evicted.condition}"
        if evicted.rows and read_up_to:
            counted = f"SELECT count(*) {mine} AND item > ?"
            [(count,)] = await store.archive.fetch(counted, player, *evicted.values, read_up_to)
            unread += count
        if evicted.rows and limit:
            page = f"SELECT item {mine} AND item < ? ORDER BY item DESC LIMIT ?"
            older = await store.archive.fetch(page, player, *evicted.values, before or "~", limit)
            rows = sorted({*rows, *(item.encode() for (item,) in older)}, reverse=True)[:limit]
    except ArchiveDown:
        if not or_recent:
            raise
    return [InboxRow.read(row) for row in rows], unread


def project(_number: int, entry: LogEntry, changes: Changes) -> None:
    if rows := rows_of(entry):
        changes.games.append((entry.game, entry.players))
    for player, row in rows:
        changes.add(changes.key("inbox", player), row)


def evict(_number: int, entry: LogEntry, changes: Changes) -> None:
    """It is also given the tournaments' entries, for which `rows_of` finds nothing."""
    for player, row in rows_of(entry):
        changes.evict(player, row)
