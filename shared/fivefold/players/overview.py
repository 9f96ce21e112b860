"""A player as an operator sees them."""

from collections.abc import Awaitable, Callable
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import asdict

from fivefold import ids, times
from fivefold.api.views import Stats
from fivefold.players.accounts import Account
from fivefold.players.profiles import read_stats
from fivefold.store.opening import Store

GameLister = Callable[[Store, str, Literal["active", "ended"], int], Awaitable[list[str]]]
"""Gives the ids of a player's latest games. It is passed in, since players import no games."""

_GAMES_SHOWN = 10


class Summary(Struct):
    """An account without its secrets."""

    id: str
    name: str
    guest: bool
    bot: bool
    email: str | None
    created_at: str | None
    banned: bool
    erased: bool
    sessions: int
    email_confirmed: bool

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
        )


class Overview(Summary):
    stats: dict[str, Stats]
    open_games: list[str]
    ended_games: list[str]


async def read_overview(store: Store, account: Account, latest_games: GameLister) -> Overview:
    [stats] = await read_stats(store, [account.id])
    return Overview(
        **asdict(Summary.of(account)),
        stats=stats,
        open_games=await latest_games(store, account.id, "active", _GAMES_SHOWN),
        ended_games=await latest_games(store, account.id, "ended", _GAMES_SHOWN),
    )
