"""Following up a cheat: the leads of the last audit, and voiding all of one player's games."""

from collections.abc import AsyncGenerator

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api.views import Player
from fivefold.operators import game_search, standings
from fivefold.operators.actions import Act
from fivefold.operators.keys import LEADS
from fivefold.players import accounts
from fivefold.store.opening import Store


class Lead(Struct):
    player: Player
    reasons: list[str]
    cards: float
    luck_per_card: float
    mistakes_per_card: float


class Leads(Struct):
    """`at` is null until `fivefold audit --fair-play` has run."""

    at: str | None
    items: list[Lead]


async def save_leads(store: Store, figures: list[dict[str, object]]) -> None:
    """Without names, which may be erased later."""
    kept = [{key: one[key] for key in Lead.__struct_fields__} for one in figures]
    saved = msgspec.json.encode([times.to_text(store.clock.now()), kept])
    await store.link.one(LEADS, "SET", LEADS, saved)


async def read_leads(store: Store) -> Leads:
    at, figures = msgspec.json.decode(await store.link.one(LEADS, "GET", LEADS) or b"[null,[]]")
    players = await accounts.players(store, (one["player"] for one in figures), unmasked=True)
    return Leads(at, [Lead(**one | {"player": players[one["player"]]}) for one in figures])


async def void_games(
    store: Store, act: Act, player: str, since: int | None, until: int | None
) -> AsyncGenerator[str, None]:
    """The finished games that began in the period. Yields each one that was not yet voided."""
    search = game_search.Search(player, "", "finished", since, until)
    async for game in game_search.walk(store, search):
        counts = game.status == "finished" and not game.voided
        if counts and await standings.change(store, act, "void", game.id):
            yield game.id
