"""Two boards of your own: PYTHONPATH=examples fivefold up --plugins club_boards."""

from fivefold.plugins import Board, Game, Seat


def generals(game: Game, seat: Seat) -> int | None:
    return 1 if seat.card.get("general") else None


def best_chance(game: Game, seat: Seat) -> int | None:
    return seat.card.get("chance")


BOARDS = [
    Board("generals", score=generals, combine="sum", periods=("week", "all-time")),
    Board(
        "best-chance",
        score=best_chance,
        combine="max",
        periods=("day", "all-time"),
        title={"en": "Best chance", "bg": "Най-добър шанс"},
    ),
]
