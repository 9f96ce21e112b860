"""Profiles and inboxes."""

from collections.abc import Sequence

from msgspec.structs import asdict

from fivefold import times
from fivefold.api import views
from fivefold.features.players import accounts, inbox
from fivefold.features.players.account import Account
from fivefold.features.players.profiles import read_stats
from fivefold.features.ratings.history import read_views
from fivefold.runtime.tasks import both
from fivefold.store.opening import Store


async def profiles(store: Store, found: Sequence[Account]) -> list[views.Profile]:
    players = [account.id for account in found]
    stats, ratings = await both(read_stats(store, players), read_views(store, players))
    return [
        views.Profile(**asdict(one.player), stats={})
        if one.erased
        else views.Profile(**asdict(one.player), stats=own, ratings=rated)
        for one, own, rated in zip(found, stats, ratings, strict=True)
    ]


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
