"""Profiles and inboxes."""

from collections.abc import Sequence

from msgspec.structs import asdict

from fivefold import times
from fivefold.api import views
from fivefold.batches import batched
from fivefold.features.players import accounts, inbox
from fivefold.features.players.account import Account
from fivefold.features.players.profiles import read_stats
from fivefold.features.ratings.history import read_views
from fivefold.store.opening import Store

_PROFILES_PER_STEP = 10


async def profiles(store: Store, found: Sequence[Account]) -> list[views.Profile]:
    """Reads a few at a time and starts no task, so that the gateway's pacing covers all of it."""
    shown = []
    for some in batched(found, _PROFILES_PER_STEP):
        players = [account.id for account in some]
        stats, ratings = await read_stats(store, players), await read_views(store, players)
        shown += [
            views.Profile(**asdict(one.player), stats={})
            if one.erased
            else views.Profile(**asdict(one.player), stats=own, ratings=rated)
            for one, own, rated in zip(some, stats, ratings, strict=True)
        ]
    return shown


async def read_inbox(
    store: Store, account: Account, cursor: str, limit: int, *, or_recent: bool = False
) -> views.Inbox:
    rows, unread = await inbox.read_rows(
        store, account.id, cursor, limit + 1, account.inbox_read, or_recent=or_recent
    )
    players = await accounts.players(store, (row.player for row in rows if row.player))
    items = [
        views.InboxItem(
            id=str(row),
            kind=row.kind,
            rules=row.rules,
            player=players.get(row.player),
            at=times.to_text(row.at),
            read=str(row) <= account.inbox_read,
            game=row.subject["game"],
            tournament=row.subject.get("tournament"),
        )
        for row in rows[:limit]
    ]
    return views.Inbox(items, items[-1].id if len(rows) > limit else None, unread)
