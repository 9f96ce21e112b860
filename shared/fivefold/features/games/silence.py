"""How long a turn with no clock may be left."""

from fivefold.features.games.clocks import LONGEST_SILENCE_MS
from fivefold.features.games.events import DiceHeld, DiceRolled
from fivefold.features.games.state import Game


def silence_ends(game: Game, upgraded_at: int) -> int:
    """The time after which a turn with no clock can be claimed."""
    moves = (one.at for one in reversed(game.history) if type(one) in (DiceRolled, DiceHeld))
    return max(next(moves, 0), game.turn_began, upgraded_at) + LONGEST_SILENCE_MS
