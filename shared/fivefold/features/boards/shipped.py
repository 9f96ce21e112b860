"""The named boards that every site has. They are written as any plugin's are."""

from fivefold.api.events import BoxScored, DiceRolled
from fivefold.plugins import Board, Game, Seat


def wins(game: Game, seat: Seat) -> int | None:
    """A win counts only if every seat has had a turn."""
    return 1 if seat.result == "win" and all(one.card for one in game.seats) else None


def five_of_a_kinds(game: Game, seat: Seat) -> int | None:
    """The turns that ended with five alike, in whatever box."""
    count, dice = 0, tuple[int, ...]()
    for event in game.events:
        if type(event) is DiceRolled:
            dice = event.dice
        elif type(event) is BoxScored and event.player == seat.player:
            count += len(set(dice)) == 1
    return count or None


BOARDS = [
    Board(
        "wins",
        score=wins,
        periods=("week", "month", "all-time"),
        title={"en": "Most wins", "bg": "Най-много победи"},
    ),
    Board(
        "five-of-a-kinds",
        score=five_of_a_kinds,
        periods=("week", "month", "all-time"),
        title={"en": "Most five-of-a-kinds", "bg": "Най-много пет еднакви"},
    ),
]
