"""Following up a cheat: the leads of the last audit, and voiding all of one player's games."""

from collections.abc import AsyncGenerator
from typing import Annotated

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api import fields
from fivefold.api.fields import doc
from fivefold.api.problems import Refusal
from fivefold.api.views import ThePlayer
from fivefold.features.games import lists
from fivefold.features.moderation import game_search, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.keys import LEADS
from fivefold.features.players import accounts
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_PAGE = 1000


class Lead(Struct):
    player: ThePlayer
    reasons: Annotated[list[str], doc("`luck`, `accuracy` or both.")]
    cards: Annotated[float, doc("How many cards were weighed. A part of one counts as a fraction.")]
    luck_per_card: Annotated[float, doc("The points that the dice gave above the average.")]
    mistakes_per_card: Annotated[float, doc("The expected points that decisions lost.")]


class Leads(Struct):
    at: Annotated[str | None, doc("When the last fair-play audit ran; null if none has.")]
    items: Annotated[list[Lead], fields.ITEMS]


async def save_leads(store: Store, figures: list[dict[str, object]]) -> None:
    """Stores the leads without names, since those may be erased later."""
    kept = [{key: one[key] for key in Lead.__struct_fields__} for one in figures]
    saved = msgspec.json.encode([times.to_text(store.clock.now()), kept])
    await store.connection.one(LEADS, "SET", LEADS, saved)


async def read_leads(store: Store) -> Leads:
    at, figures = msgspec.json.decode(
        await store.connection.one(LEADS, "GET", LEADS) or b"[null,[]]"
    )
    players = await accounts.players(store, (one["player"] for one in figures), unmasked=True)
    return Leads(at, [Lead(**one | {"player": players[one["player"]]}) for one in figures])


async def void_games(
    store: Store, act: Act, player: str, since: int | None, until: int | None
) -> AsyncGenerator[str, None]:
    """The finished games that began in the period. Yields each one that was not yet voided.

    The newest go first, which takes ratings back along the very way that they came.
    """
    first, before = game_search.Search(player, since=since, until=until).bounds()
    while before > first and (rows := await lists.read_rows(store, player, "all", before, _PAGE)):
        games, before = [lists.game_of(row) for row in rows if row >= first], rows[-1]
        for game, standing in zip(games, await standings.read(store, games), strict=True):
            if not standing.voided and await _void_if_finished(store, act, game):
                yield game


async def _void_if_finished(store: Store, act: Act, game: str) -> bool:
    try:
        return await standings.change(store, act, "void", game)
    except Damaged:
        return False
    except Refusal as refusal:
        if refusal.code not in ("not_finished", "not_found"):
            raise
        return False
