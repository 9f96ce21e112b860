"""A named board: what its plugin makes of each finished game."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import NamedTuple
from weakref import WeakValueDictionary

from msgspec.structs import asdict

from fivefold import ids, times
from fivefold.api.events import Event as PublicEvent
from fivefold.batches import batched
from fivefold.engine import streams
from fivefold.features.boards.best_cards import counts
from fivefold.features.boards.rows import TallyRow
from fivefold.features.changes import Changes
from fivefold.features.games import history
from fivefold.features.games.events import GameFinished
from fivefold.features.games.history import LogEntry
from fivefold.features.games.publish import public_events, view
from fivefold.features.games.state import Game as State
from fivefold.features.games.state import fold
from fivefold.features.moderation.actions import Standing
from fivefold.features.moderation.counted import counted
from fivefold.features.moderation.standings import COUNTED, mark
from fivefold.features.moderation.standings import read as read_standings
from fivefold.plugins import Board, Game
from fivefold.runtime.text import described
from fivefold.store.errors import Damaged, StoreError
from fivefold.store.opening import Store

LARGEST_SCORE = 10**9
_GAMES_PER_READ = 20
_GAMES_KEPT = 400


class Finished(NamedTuple):
    state: State
    events: list[PublicEvent]


_recent: OrderedDict[str, Finished] = OrderedDict()
"""Every board reads the same games at about the same time."""
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class BoardFailed(StoreError):
    """A plugin's function has raised, or has given something that is no score."""


async def project(
    store: Store, board: Board, entries: Sequence[LogEntry], changes: Changes
) -> None:
    take: Callable[[str, TallyRow], None] = (
        changes.add_up if board.combine == "sum" else changes.offer
    )
    if is_tallied(board):
        take = partial(changes.tally, combine=board.combine, at_least=board.at_least)
    async for game in _read(store, list(filter(counts, entries))):
        for name, row in await rows_of(store, board, game, COUNTED):
            take(name, row)
        # A second's games would keep a new best card from its board for tens of milliseconds.
        await asyncio.sleep(0)


def is_tallied(board: Board) -> bool:
    """Whether a row depends on how many scores its player has."""
    return board.combine == "mean" or board.at_least > 1


def boards_at(board: Board, at: int, time_zone: str) -> list[str]:
    return [f"{board.name}/{times.period_of(kind, at, time_zone)}" for kind in board.periods]


async def _read(store: Store, entries: list[LogEntry]) -> AsyncIterator[Finished]:
    for some in batched(entries, _GAMES_PER_READ):
        # Under a lock, so that the next board finds what this one has read.
        async with _locks.setdefault(some[0].game, asyncio.Lock()):
            found = {one.game: _recent[one.game] for one in some if _is_kept(one)}
            async for game in read_games(store, [e.game for e in some if e.game not in found]):
                found[game.state.id] = _recent[game.state.id] = game
        while len(_recent) > _GAMES_KEPT:
            _recent.popitem(last=False)
        for game in found.values():
            yield game


def _is_kept(entry: LogEntry) -> bool:
    # After a failover, a game can end again in another way.
    return entry.game in _recent and _recent[entry.game].state.history[-1] == entry.event


async def read_games(store: Store, games: list[str]) -> AsyncIterator[Finished]:
    for some in batched(games, _GAMES_PER_READ):
        found = await history.read_entries(store, some)
        for game, entries in found.items():
            if finished := _finished(game, entries):
                yield finished
            await asyncio.sleep(0)


def _finished(game: str, entries: streams.Entries) -> Finished | None:
    # `fivefold audit` reports a damaged game, which must not hold up all later ones.
    with suppress(Damaged, ValueError, LookupError, OverflowError):
        events = history.decode_events(game, entries)
        if events and isinstance(events[-1], GameFinished):
            return Finished(fold(game, events), public_events(game, events))
    return None


async def rows_of(
    store: Store, board: Board, game: Finished, standing: Standing
) -> list[tuple[str, TallyRow]]:
    try:
        return list(_rows(board, game, standing, store.time_zone))
    except BoardFailed:
        # Its void comes later in the record, and would take these rows out again.
        if (await read_standings(store, [game.state.id]))[0].voided:
            return []
        raise


def _rows(
    board: Board, finished: Finished, standing: Standing, time_zone: str
) -> Iterator[tuple[str, TallyRow]]:
    game_id, end = finished.state.id, finished.state.history[-1]
    assert isinstance(end, GameFinished)
    try:
        # Copies, since a plugin may change what it is given.
        game = Game(**asdict(view(finished.state.copy())), events=finished.events.copy())
        names = boards_at(board, end.at, time_zone)
    except (ValueError, LookupError, OverflowError, OSError):
        return
    mark(game, standing)
    seats = list(zip(game.seats, counted(end.seats, standing), strict=False))
    for seat, counts_as in seats:
        seat.result = counts_as.result
    for seat, counts_as in seats:
        if not (counts_as.void or ids.is_bot(player := seat.player)):
            try:
                score = _thousandths(board.score(game, seat))
            except BaseException as error:
                reason = described(error)[:300]
                raise BoardFailed(f"{board.name} failed on game {game_id}. {reason}") from error
            if score is not None:
                row = TallyRow(score, end.at, game_id, player)
                row = row.lowest_first() if board.combine == "min" else row
                yield from ((name, row) for name in names)


def _thousandths(score: object) -> int | None:
    if score is None:
        return None
    if not isinstance(score, Real) or not abs(float(score)) <= LARGEST_SCORE:
        raise ValueError(f"a score is None or a number up to {LARGEST_SCORE:,}, not {score!r}")
    return round(float(score) * 1000)
