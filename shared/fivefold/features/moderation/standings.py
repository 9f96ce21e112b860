"""Voiding a game, undoing that, and unrating one. Its events stay as they are."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from fivefold.api.problems import Refusal, no_such
from fivefold.engine import streams
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import GameFinished, Opening
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.actions import Act, Correction, Standing
from fivefold.features.moderation.keys import STANDINGS
from fivefold.store.opening import Store

COUNTED = Standing()

_CHANGES = {"void": {"voided": True}, "unvoid": {"voided": False}, "unrate": {"unrated": True}}


async def read(store: Store, games: Sequence[str]) -> list[Standing]:
    found = await store.connection.one(STANDINGS, "HMGET", STANDINGS, *games) if games else []
    return [actions.decode_standing(raw) if raw else COUNTED for raw in found]


async def change(
    store: Store, act: Act, kind: Literal["void", "unvoid", "unrate"], game: str
) -> bool:
    """Changes a game's standing. If it stood so already, it records nothing and returns False."""
    if not (events := await history.read_events(store, game)):
        raise no_such("game")
    first, last = events[0], events[-1]
    if not (isinstance(first, Opening) and isinstance(last, GameFinished)):
        raise Refusal("not_finished", "Only a finished game can be voided, and this one is not.")
    follows = await streams.end(store, game_keys.partition_of(game).log)
    while True:
        end = await record.end(store)
        [before] = await read(store, [game])
        if (after := replace(before, **_CHANGES[kind])) == before:
            return False
        correction = Correction(
            game=game,
            follows=follows,
            finished_at=last.at,
            rules=first.rules,
            practice=first.practice,
            players=first.players,
            seats=last.seats,
            before=before,
            after=after,
        )
        entry = record.action(store, act, kind, game, correction=correction)
        if await record.append(store, entry, end, field_of(game, after)):
            return True


def field_of(game: str, standing: Standing) -> record.Field:
    return record.Field(STANDINGS, game, b"" if standing == COUNTED else actions.encode(standing))


async def corrected_up_to(store: Store, end: int) -> dict[str, Correction]:
    """Each game's latest correction among this many entries of the record."""
    actions = record.walk(store, 0, end)
    return {one.correction.game: one.correction async for _, one in actions if one.correction}
