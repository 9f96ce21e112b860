"""Voiding a game or one seat of it, undoing that, and unrating one. Its events stay as they are."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec.structs import replace

from fivefold.api import views
from fivefold.api.operators import Voids
from fivefold.api.problems import Refusal, invalid, no_such
from fivefold.engine import streams
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import FinalSeat, First, GameFinished, is_private
from fivefold.features.imports import history as imports
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.actions import Act, Correction, Standing
from fivefold.features.moderation.counted import counted
from fivefold.features.moderation.keys import STANDINGS
from fivefold.store.opening import Store

COUNTED = Standing()

Kind = Literal["void", "unvoid", "unrate"]


def decide(before: Standing, kind: Kind, seat: int | None = None, whole: bool = False) -> Standing:
    """Gives the standing after an operator's change to a game, or to one seat.

    With `whole`, the game is voided for that seat's sake, and stays so until each such void is
    undone. An unvoid that names no seat undoes everything.
    """
    if kind == "unrate":
        return replace(before, unrated=True)
    if seat is None:
        if kind == "unvoid":
            return Standing(unrated=before.unrated)
        return before if before.voided else replace(before, voided=True, voided_for=())
    sakes = set(before.voided_for or ())
    if kind == "void":
        if not whole:
            return replace(before, disqualified=tuple(sorted({*before.disqualified, seat})))
        if before.voided and not sakes:
            return before
        return replace(before, voided=True, voided_for=tuple(sorted({*sakes, seat})))
    after = replace(before, disqualified=tuple(one for one in before.disqualified if one != seat))
    if whole and (before.voided_for is None or seat in sakes):
        left = tuple(sorted(sakes - {seat}))
        return replace(after, voided=bool(left), voided_for=left or None)
    return after


async def read(store: Store, games: Sequence[str]) -> list[Standing]:
    found = await store.connection.one(STANDINGS, "HMGET", STANDINGS, *games) if games else []
    return [actions.decode_standing(raw) if raw else COUNTED for raw in found]


async def change(
    store: Store, act: Act, kind: Kind, game: str, player: str | None = None, *, whole: bool = False
) -> bool:
    """Changes a game's standing. If it stood so already, it records nothing and returns False."""

    def edit(before: Standing, players: Sequence[str]) -> Standing:
        return decide(before, kind, None if player is None else _seat(players, player), whole)

    return await _change(store, act, kind, game, edit)


async def put_back(store: Store, act: Act, kind: Kind, game: str, voids: Voids) -> bool:
    """Gives a game the voids that another record shows it with."""

    def edit(before: Standing, players: Sequence[str]) -> Standing:
        def seats(named: Sequence[str]) -> tuple[int, ...]:
            return tuple(sorted({_seat(players, player) for player in named}))

        return Standing(
            voided=voids.whole,
            unrated=before.unrated,
            disqualified=seats(voids.disqualified),
            voided_for=None if voids.whole_for is None else seats(voids.whole_for),
        )

    return await _change(store, act, kind, game, edit)


def _seat(players: Sequence[str], player: str) -> int:
    if player not in players:
        raise invalid("player", "has no seat in this game")
    return players.index(player)


async def _change(
    store: Store,
    act: Act,
    kind: Kind,
    game: str,
    edit: Callable[[Standing, Sequence[str]], Standing],
) -> bool:
    unchanged = await uncorrected(store, game)
    while True:
        end = await record.end(store)
        [before] = await read(store, [game])
        if (after := edit(before, unchanged.players)) == before:
            return False
        correction = replace(unchanged, before=before, after=after)
        entry = record.action(store, act, kind, game, correction=correction)
        if await record.append(store, entry, end, field_of(game, after)):
            return True


async def uncorrected(store: Store, game: str) -> Correction:
    """What a correction says of a finished game or an imported result. Raises `Refusal` if none."""
    if result := await imports.read(store, game):
        return Correction(
            game=game,
            follows=await imports.end(store),
            finished_at=result.finished_at,
            rules=result.rules,
            practice=False,
            players=(result.player,),
            seats=result.seats,
            before=COUNTED,
            after=COUNTED,
        )
    if not (events := await history.read_events(store, game)):
        raise no_such("game")
    first, last = events[0], events[-1]
    if not (isinstance(first, First) and isinstance(last, GameFinished)):
        raise Refusal("not_finished", "Only a finished game can be voided, and this one is not.")
    return Correction(
        game=game,
        follows=await streams.end(store, game_keys.partition_of(game).log),
        finished_at=last.at,
        rules=first.rules,
        practice=first.practice,
        players=first.players,
        seats=last.seats,
        before=COUNTED,
        after=COUNTED,
        private=is_private(first),
    )


def field_of(game: str, standing: Standing) -> record.Field:
    return record.Field(STANDINGS, game, b"" if standing == COUNTED else actions.encode(standing))


def mark(game: views.Game, standing: Standing) -> None:
    """Shows a standing on a game's view. The results stay as they were played."""
    game.voided, game.unrated = standing.voids_all(len(game.seats)), standing.unrated
    for number, seat in enumerate(game.seats):
        seat.disqualified = number in standing.disqualified
    if game.rated and game.status == "finished":
        finals = [FinalSeat(seat.total, False, seat.result) for seat in game.seats]
        game.rated = any(seat.result for seat in counted(finals, standing))


async def corrected_up_to(store: Store, end: int) -> dict[str, Correction]:
    """Each game's latest correction among this many entries of the record."""
    actions = record.walk(store, 0, end)
    return {one.correction.game: one.correction async for _, one in actions if one.correction}
