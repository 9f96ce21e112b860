"""Players: their accounts and their profiles."""

from collections.abc import AsyncIterator

from msgspec.structs import asdict

from fivefold.features.boards import corrections
from fivefold.features.changes import each
from fivefold.features.declaration import Feature, Keys, Projected
from fivefold.features.games import history as games
from fivefold.features.imports import counting as imported_counting
from fivefold.features.imports import history as imports
from fivefold.features.moderation import record
from fivefold.features.moderation.overview import Summary
from fivefold.features.players import accounts, counting, keys, profiles, scrubbing
from fivefold.store.opening import Store

_PAGE = 100


async def _account(store: Store, player: str) -> object:
    """Secrets and their hashes are left out."""
    account = await accounts.get(store, player)
    assert account
    waiting = account.confirmation and account.confirmation.email
    return asdict(Summary.of(account)) | {
        "pending_email": None if waiting == account.email else waiting,
        "barred_names": account.barred_names,
        "former_emails": account.former_emails,
        "blocked": account.blocked,
        "external": bool(account.external),
        "reminders": account.reminders or None,
    }


async def _stats(store: Store, player: str) -> object:
    return (await profiles.read_stats(store, [player]))[0]


async def _rivals(store: Store, player: str) -> AsyncIterator[object]:
    after = ""
    while page := await profiles.read_rivals(store, player, after, _PAGE):
        for rival, (wins, ties, losses) in page.items():
            yield {"opponent": rival, "wins": wins, "ties": ties, "losses": losses}
        after = max(page)


PLAYERS = Feature(
    "players",
    keys=Keys(
        saved_apart=[keys.ACCOUNTS],
        derived=[
            keys.ACCOUNT_LOG,
            keys.LEAVING,
            keys.PLAYER_INDEX,
            keys.INDEXED_PLAYERS,
            keys.BAN_ENDS,
            keys.REMINDERS,
        ],
        temporary=[scrubbing.SCRUBBED, scrubbing.LOCK, keys.SET_ASIDE],
    ),
    projections=[
        Projected(
            profiles.PROFILES,
            follows=lambda store: {
                **dict.fromkeys(games.logs(store), each(counting.project)),
                imports.LOG: each(imported_counting.project),
                record.LOG: corrections.project,
            },
        )
    ],
    ranking_jobs=lambda store: [scrubbing.scrubbing(store.connection)],
    export={"account": _account, "stats": _stats, "rivals": _rivals},
)
