"""Keeps a long Swiss playable when a leaver has spoiled its schedule, by trying out what follows.

A trial pairs each later round by lot. The lots depend only on the trial and the round, so a trial
that reached the end still does when its first round has been played.
"""

from hashlib import blake2b

from msgspec.structs import replace

from fivefold.features.tournaments.matching import Round, cheapest
from fivefold.features.tournaments.scores import Score

MOST_PLAYERS = 24
_TRIALS = range(4)


def by_lot(field: list[Score], played: int) -> list[Round]:
    """The next round of each trial."""
    return [pairs for trial in _TRIALS if (pairs := _drawn(field, played, trial))]


def longest_lasting(choices: list[Round], played: int, planned: int) -> Round:
    """The first of those after which the most rounds can be played."""
    best: tuple[int, Round] = (0, [])
    for choice in choices:
        for trial in _TRIALS:
            pairs, reached = choice, played + 1
            while reached < planned and (pairs := _drawn(_after(pairs), reached, trial)):
                reached += 1
            if reached == planned:
                return choice
            best = max(best, (reached, choice), key=lambda one: one[0])
    return best[1]


def _drawn(field: list[Score], played: int, trial: int) -> Round:
    def lot(pair: tuple[Score, ...]) -> int:
        name = f"{trial} {played} {sorted(one.seed for one in pair)}"
        return int.from_bytes(blake2b(name.encode(), digest_size=3).digest())

    rounds = (cheapest(field, lot, byes, len(field)) for byes in sorted({s.byes for s in field}))
    return next(filter(None, rounds), [])


def _after(pairs: Round) -> list[Score]:
    return [
        replace(
            one,
            byes=one.byes + (len(pair) == 1),
            met=one.met + [(other.player, 0.0) for other in pair if other is not one],
        )
        for pair in pairs
        for one in pair
    ]
