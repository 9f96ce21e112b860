"""Boards of your own. docs/dashboards/own-boards.md is their manual.

A plugin is an importable module with a list `BOARDS`:

    def generals(game, seat):
        return 1 if seat.card.get("general") else None

    BOARDS = [Board("generals", score=generals, combine="sum", periods=("week", "all-time"))]
"""

from fivefold.api.views import Seat
from fivefold.plugins._board import Board, Game

__all__ = ["Board", "Game", "Seat"]
