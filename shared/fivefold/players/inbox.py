"""Each player's inbox: challenges, their answers and their ends."""

from typing import NamedTuple, Self, cast

from fivefold.api.views import InboxKind
from fivefold.eventstore import projections
from fivefold.eventstore.projections import Projection
from fivefold.store.opening import Store

INBOX = Projection("inbox", {"inbox": "zset"}, in_format_1=True)


class InboxRow(NamedTuple):
    at: int
    game: str
    version: int
    kind: InboxKind
    rules: str
    player: str

    def __str__(self) -> str:
        return f"{self.at:013}:{self.game}:{self.version:05}:{self.kind}:{self.rules}:{self.player}"

    @classmethod
    def read(cls, member: bytes) -> Self:
        at, game, version, kind, rules, player = member.decode().split(":")
        return cls(int(at), game, int(version), cast(InboxKind, kind), rules, player)


async def read_rows(
    store: Store, player: str, before: str, limit: int, read_up_to: str
) -> tuple[list[InboxRow], int]:
    """Rows, newest first, and how many in the whole inbox are unread."""
    rows, unread = await projections.read(
        store,
        INBOX,
        lambda live: [
            projections.newest(live.key("inbox", player), before, limit),
            ("ZLEXCOUNT", live.key("inbox", player), f"({read_up_to}", "+"),
        ],
    )
    return [InboxRow.read(row) for row in rows], unread
