"""Who has walked out of a matched game, and what follows from that."""

from collections.abc import Sequence
from typing import NamedTuple

from fivefold.features.games.conduct import conduct_in
from fivefold.features.games.state import Game

REMEMBERED_GAMES = 5
REMEMBERED_MS = 24 * 3600 * 1000
WAIT_MINUTES = {3: 2, 4: 10, 5: 30}
"""By how many of the remembered games a player has walked out of."""
FAST_SECONDS = 120


class Hindrances(NamedTuple):
    """What stands between a waiting player and their next game."""

    is_held: bool = False
    """They are in a fast game, or wait for having walked out."""
    avoided: str | None = None
    """Their last opponent, if one of the two walked out on the other."""


def walked_out(game: Game, now: int) -> str | None:
    """Returns whoever lately ran out of time, or gave up with half the card or more to fill."""
    if not game.ended or now - game.history[-1].at > REMEMBERED_MS:
        return None
    for seat, conduct in zip(game.seats, conduct_in(game.history), strict=True):
        if conduct.left == "timed_out" or (conduct.left == "gave_up" and game.left_early(seat)):
            return seat.player
    return None


def wait_ms(player: str, matched: Sequence[Game], now: int) -> int:
    """Returns how much longer a player has to wait. Their matched games come newest first."""
    left = [game for game in matched if walked_out(game, now) == player]
    if not left or left[0] is not matched[0]:
        return 0
    whole = WAIT_MINUTES.get(len(left), 0) * 60_000
    return max(0, whole - max(0, now - left[0].history[-1].at))


def is_fast(turn_seconds: int | None) -> bool:
    return turn_seconds is not None and turn_seconds <= FAST_SECONDS


def keeps_busy(game: Game, player: str, now: int) -> bool:
    """Whether this is a fast game that still needs the player. One that was left lying is not."""
    return (
        game.status == "playing"
        and is_fast(game.turn_seconds)
        and game.has_turns_left(game.seats[game.players.index(player)])
        and (game.auto_claim or now <= (game.deadline or 0))
    )


def hindrances(
    player: str, matched: Sequence[Game], others: Sequence[Game], now: int
) -> Hindrances:
    is_busy = any(keeps_busy(game, player, now) for game in (*matched, *others))
    opponents = matched[0].players if matched and walked_out(matched[0], now) else ()
    return Hindrances(
        is_held=is_busy or wait_ms(player, matched, now) > 0,
        avoided=next((one for one in opponents if one != player), None),
    )
