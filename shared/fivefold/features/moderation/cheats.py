"""Following up a cheat: the leads of the last audit, and voiding all of one player's games."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Annotated

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api import fields
from fivefold.api.fields import doc
from fivefold.api.problems import Refusal
from fivefold.api.views import ThePlayer
from fivefold.features.games import lists
from fivefold.features.imports import history as imports
from fivefold.features.moderation import game_search, record, standings
from fivefold.features.moderation.actions import Act, Correction
from fivefold.features.moderation.keys import LEADS
from fivefold.features.players import accounts
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_PAGE = 1000

Change = Callable[[Store, Act, str, int | None, int | None], AsyncGenerator[str, None]]
"""`void_games` or `unvoid_games`."""


class Lead(Struct):
    player: ThePlayer
    reasons: Annotated[
        list[str],
        doc("Any of `luck`, `accuracy`, `early_forfeits`, `few_opponents` and `new_accounts`."),
    ]
    cards: Annotated[float, doc("How many cards were weighed. A part of one counts as a fraction.")]
    luck_per_card: Annotated[float, doc("The points that the dice gave above the average.")]
    mistakes_per_card: Annotated[float, doc("The expected points that decisions lost.")]
    wins: Annotated[int, doc("How many games they won against people.")] = 0
    wins_by_early_forfeit: Annotated[int, doc("Those whose losers left in the first half.")] = 0
    wins_against_few: Annotated[
        int, doc("Those against three opponents who nearly always lose.")
    ] = 0
    wins_against_new: Annotated[int, doc("Those against accounts under a day old.")] = 0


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
    store: Store, act: Act, player: str, since: int | None, until: int | None, whole: bool = False
) -> AsyncGenerator[str, None]:
    """Disqualifies the player in their finished games that began in the period.

    With `whole`, it voids every seat. It yields each game that it changes.
    """
    corrected = await _corrected(store, player)
    async for game in _games(store, player, since, until):
        if one := corrected.get(game):
            voided_by_itself = one.after.voided and not one.after.voided_for
            if voided_by_itself or not _would_change(one, "void", player, whole):
                continue
        if await _change_if_finished(store, act, "void", game, player, whole):
            yield game


async def unvoid_games(
    store: Store, act: Act, player: str, since: int | None, until: int | None
) -> AsyncGenerator[str, None]:
    """Undoes either kind of `void_games`, and yields each game that it changes."""
    corrected = await _corrected(store, player)
    async for game in _games(store, player, since, until):
        if (
            game in corrected
            and _would_change(corrected[game], "unvoid", player, whole=True)
            and await _change_if_finished(store, act, "unvoid", game, player, whole=True)
        ):
            yield game


async def _games(
    store: Store, player: str, since: int | None, until: int | None
) -> AsyncIterator[str]:
    """The newest first, and then the imported results that ended in the period."""
    first, before = game_search.Search(player, since=since, until=until).bounds()
    while before > first and (rows := await lists.read_rows(store, player, "all", before, _PAGE)):
        before = rows[-1]
        for row in rows:
            if row >= first:
                yield lists.game_of(row)
    for result in await imports.of_player(store, player):
        if (since or 0) <= result.finished_at and (until is None or result.finished_at < until):
            yield result.id


async def _corrected(store: Store, player: str) -> dict[str, Correction]:
    """Each game's latest correction, so that a run that is sent again reads no game twice."""
    found = (action.correction async for _, action in record.mentioning(store, player))
    return {one.game: one async for one in found if one and player in one.players}


def _would_change(latest: Correction, kind: standings.Kind, player: str, whole: bool) -> bool:
    return standings.decide(latest.after, kind, latest.players.index(player), whole) != latest.after


async def _change_if_finished(
    store: Store, act: Act, kind: standings.Kind, game: str, player: str, whole: bool
) -> bool:
    try:
        return await standings.change(store, act, kind, game, player, whole=whole)
    except Damaged:
        return False
    except Refusal as refusal:
        if refusal.code not in ("not_finished", "not_found"):
            raise
        return False
