"""Glicko-2, with the steps and the letters of Mark Glickman's description of it."""

from collections.abc import Sequence
from math import exp, log, pi, sqrt
from typing import NamedTuple

TAU = 0.5
MOST_DEVIATION = 350.0
# Long runs of coin flips could otherwise drive the volatility up without end.
VOLATILITIES = (0.03, 0.1)
_MOST_STEPS = 100
_TOLERANCE = 1e-6
_SCALE = 173.7178


class Skill(NamedTuple):
    rating: float = 1500.0
    deviation: float = MOST_DEVIATION
    volatility: float = 0.06


def rested(skill: Skill, periods: int) -> Skill:
    """Returns the skill after rating periods without a game."""
    deviation = sqrt(skill.deviation**2 + periods * (skill.volatility * _SCALE) ** 2)
    return skill._replace(deviation=min(deviation, MOST_DEVIATION))


def updated(skill: Skill, results: Sequence[tuple[Skill, float]]) -> Skill:
    """Returns the skill after one rating period. Each result is an opponent, and 1, 0.5 or 0."""
    phi, information, surprise = skill.deviation / _SCALE, 0.0, 0.0
    for opponent, score in results:
        g = 1 / sqrt(1 + 3 * (opponent.deviation / _SCALE / pi) ** 2)
        expected = 1 / (1 + exp(-g * (skill.rating - opponent.rating) / _SCALE))
        information += g**2 * expected * (1 - expected)
        surprise += g * (score - expected)
    v = 1 / max(information, 1e-9)
    sigma = _volatility(skill.volatility, phi, v, delta=v * surprise)
    phi = 1 / sqrt(1 / (phi**2 + sigma**2) + 1 / v)
    rating = skill.rating + _SCALE * phi**2 * surprise
    return Skill(rating, min(phi * _SCALE, MOST_DEVIATION), sigma)


def _volatility(sigma: float, phi: float, v: float, delta: float) -> float:
    """The root of Glickman's f, by the Illinois method, within `VOLATILITIES`."""
    start = log(sigma**2)

    def f(x: float) -> float:
        spread = phi**2 + v + exp(x)
        return exp(x) * (delta**2 - spread) / (2 * spread**2) - (x - start) / TAU**2

    a, b = (log(bound**2) for bound in VOLATILITIES)
    f_a, f_b = f(a), f(b)
    if f_a <= 0 or f_b >= 0:
        return VOLATILITIES[f_a > 0]
    for _ in range(_MOST_STEPS):
        c = a + (a - b) * f_a / (f_b - f_a)
        if abs(f_c := f(c)) < _TOLERANCE:
            break
        a, f_a = (b, f_b) if f_c * f_b < 0 else (a, f_a / 2)
        b, f_b = c, f_c
    return exp(c / 2)
