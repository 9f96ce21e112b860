"""Picks a bot's moves, with its table or while that is missing."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from fivefold import times
from fivefold.api.coach import Level, Move
from fivefold.client import Game, Turn
from fivefold.rules import RuleSet
from fivefold.solver.table_file import TableError
from fivefold.solver.tables import ValueTables

if TYPE_CHECKING:
    from fivefold.solver.solve import Solver

_RETRY_SECONDS = 5


class Judgement:
    def __init__(self, level: Level, tables: ValueTables) -> None:
        self._level = level
        self._tables = tables

    def prepare(self, rules: RuleSet) -> None:
        """The challenger moves first, and the table can be built meanwhile."""
        if self._level != "casual":
            self._tables.prepare(rules)

    async def move(self, rules: RuleSet, game: Game, turn: Turn) -> Move:
        """Waits for the table, but plays as the casual bot does rather than lose on time."""
        # Imported late, so that a service that nobody plays never loads numpy.
        from fivefold_bot.levels import strategy_for

        solver = None
        if self._level != "casual" and not (solver := await self._tables.if_built(rules)):
            with suppress(TimeoutError):
                async with asyncio.timeout(_time_to_spare(game, turn, rules.throws)):
                    solver = await self._solver(rules)
        seat = next(seat for seat in game.seats if seat.player == turn.player)
        return strategy_for(self._level, rules, solver)(seat, turn.dice, turn.throws)

    async def _solver(self, rules: RuleSet) -> "Solver":
        while True:
            with suppress(TableError):  # `ValueTables` has logged it.
                return await self._tables.solver(rules)
            await asyncio.sleep(_RETRY_SECONDS)


def _time_to_spare(game: Game, turn: Turn, throws: int) -> float | None:
    """What is left of the turn's first half, but only a share of it: this clock may be behind."""
    if not (turn.deadline and game.turn_seconds):
        return None
    half = game.turn_seconds / 2
    left = times.from_text(turn.deadline) / 1000 - time.time() - half
    return max(0, min(left, half / throws))
