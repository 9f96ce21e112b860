"""Everyone plays everyone once. Whoever would meet a player who has left gets a bye."""

from fivefold.features.tournaments.state import Pairs, Tournament

MOST_PLAYERS = 32


def rounds_for(players: int, _asked: int | None = None) -> int:
    return players - 1 + players % 2


def next_round(tournament: Tournament) -> Pairs:
    pairs = scheduled(list(tournament.players), len(tournament.rounds))
    staying = (tuple(one for one in pair if tournament.players[one]) for pair in pairs)
    return [pair for pair in staying if pair]


def scheduled(players: list[str], number: int) -> Pairs:
    """A round of the circle method, counted from 0. Each throws first in half their games."""
    circle = rounds_for(len(players))
    places = [
        ((number + step) % circle, (number - step) % circle) for step in range(1, circle // 2 + 1)
    ]
    # The one who would meet themselves meets the player in the middle, or has the bye.
    if len(players) == circle:
        middle: tuple[int, ...] = (number,)
    else:
        middle = (number, circle) if number % 2 else (circle, number)
    turned = [pair if step % 2 else pair[::-1] for step, pair in enumerate(places)]
    return [tuple(players[place] for place in pair) for pair in (*turned, middle)]
