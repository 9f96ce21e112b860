"""A player as an operator sees them."""

from typing import Annotated, Self

from msgspec import Struct
from msgspec.structs import asdict

from fivefold import ids, times
from fivefold.api import fields
from fivefold.api.fields import doc
from fivefold.api.problems import Ban
from fivefold.api.views import Stats
from fivefold.features.games import lists
from fivefold.features.players.account import Account
from fivefold.features.players.profiles import read_stats
from fivefold.store.opening import Store

_GAMES_SHOWN = 10

_LatestGames = Annotated[list[str], doc("The ids of the latest ten.")]


class Summary(Struct):
    """An account without its secrets."""

    id: fields.Id
    name: fields.Name
    guest: fields.IsGuest
    bot: fields.IsBot
    email: fields.Email | None
    created_at: fields.CreatedAt | None
    banned: Annotated[bool, doc("Whether the player is banned now.")]
    erased: Annotated[bool, doc("Whether the account is erased.")]
    sessions: Annotated[int, doc("How many are open.")]
    email_confirmed: fields.EmailConfirmed
    ban: Annotated[Ban | None, doc("Why the account is banned, and until when.")]

    @classmethod
    def of(cls, account: Account) -> Self:
        return cls(
            id=account.id,
            name=account.name,
            guest=account.guest,
            bot=ids.is_bot(account.id),
            email=account.email,
            created_at=None if account.erased else times.to_text(account.created_at),
            banned=account.banned,
            erased=account.erased,
            sessions=len(account.sessions),
            email_confirmed=account.email_confirmed,
            ban=account.ban if account.banned else None,
        )


class Overview(Summary):
    stats: Annotated[dict[str, Stats], doc("By rule set.")]
    open_games: _LatestGames
    ended_games: _LatestGames


async def read_overview(store: Store, account: Account) -> Overview:
    [stats] = await read_stats(store, [account.id])
    return Overview(
        **asdict(Summary.of(account)),
        stats=stats,
        open_games=await _latest(store, account.id, "active"),
        ended_games=await _latest(store, account.id, "ended"),
    )


async def _latest(store: Store, player: str, which: lists.GameFilter) -> list[str]:
    return list(map(lists.game_of, await lists.read_rows(store, player, which, "", _GAMES_SHOWN)))
