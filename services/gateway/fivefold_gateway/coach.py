"""Hints and analyses, worked out without holding up commands."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fivefold.api.coach import Analysis, Hint
from fivefold.api.problems import Refusal
from fivefold.features.games.events import Event
from fivefold.features.games.state import Game
from fivefold.rules import RuleSet
from fivefold.solver.tables import ValueTables

if TYPE_CHECKING:
    from fivefold.solver.solve import Solver

_RETRY_AFTER = 2


class Coach:
    def __init__(self, tables: ValueTables) -> None:
        self._tables = tables

    async def hint(self, game: Game) -> Hint:
        if not game.practice:
            raise Refusal("not_practice", "Hints are for practice games. Start one with practice.")
        if game.status != "playing":
            raise Refusal("not_playing", f"The game is {game.status}; hints need a game in play.")
        solver = await self._solver(game.rules)
        return solver.hint(game.seats[game.turn], game.dice, game.throws)

    async def analysis(self, game: Game) -> Analysis:
        if game.status != "finished":
            raise Refusal(
                "not_finished", f"The game is {game.status}; only a finished game has an analysis."
            )
        solver = await self._solver(game.rules)
        return await _step_by_step(solver, game.id, game.history)

    async def run(self) -> None:
        """Ends the builds that are under way when the gateway stops."""
        async with self._tables:
            await asyncio.Event().wait()

    async def _solver(self, rules: RuleSet) -> "Solver":
        if solver := await self._tables.if_built(rules):
            return solver
        raise Refusal(
            "unavailable",
            f"The solver's table for {rules.id} is not ready yet. Ask again in a moment.",
            _RETRY_AFTER,
        )


async def _step_by_step(solver: "Solver", game: str, history: Sequence[Event]) -> Analysis:
    """Analyses a game in short steps. A thread would hold the interpreter's lock far longer."""
    # It needs numpy, which the thread that read the table has imported by now.
    from fivefold.solver.review import Review

    review = Review(solver, game)
    for event in history:
        review.add(event)
        await asyncio.sleep(0)
    return review.analysis
