"""Glicko-2, and how a rating follows from a duel."""

from random import Random

import pytest
from pytest import approx

from fivefold.features.ratings import entries, glicko
from fivefold.features.ratings.entries import UNRATED, Duel
from fivefold.features.ratings.glicko import Skill

DAY = 86_400_000


def duel(before, score, at=0):
    return entries.played(Duel("g", at, "general", ("ann", "bob"), score), tuple(before))


def test_glickmans_worked_example():
    results = [(Skill(1400, 30), 1), (Skill(1550, 100), 0), (Skill(1700, 300), 0)]
    rating, deviation, volatility = glicko.updated(Skill(1500, 200, 0.06), results)
    assert (rating, deviation) == approx((1464.05, 151.52), abs=0.02)
    assert volatility == approx(0.05999, abs=1e-5)


@pytest.mark.slow
def test_ratings_stay_bounded_over_200_000_coin_flips():
    chance, ratings, seen = Random(1), [UNRATED] * 20, []
    for number in range(200_000):
        one, other = chance.sample(range(20), 2)
        entry = duel((ratings[one], ratings[other]), chance.randrange(2), number * 60_000)
        ratings[one], ratings[other] = entry.after
        seen += (rating for rating in entry.after if not rating.provisional)
    assert max(abs(one.rating - 1500) for one in seen) < 500
    assert max(one.deviation for one in seen) < 200
    assert max(one.volatility for one in seen) < glicko.VOLATILITIES[1]


def test_the_deviation_grows_in_absence_up_to_its_first_value():
    [rating, _] = duel((UNRATED, UNRATED), 1).after
    deviations = [rating.skill_at(days * DAY).deviation for days in (0, 1, 100, 10_000)]
    assert rating.deviation == deviations[0] < deviations[1] < deviations[2] < deviations[3] == 350


def test_undoing_a_game_gives_back_what_it_took_and_leaves_later_games_theirs():
    first = duel((UNRATED, UNRATED), 1)
    assert entries.corrected(first, "undone", 0, first.after).after == first.before
    second = duel(first.after, 0)
    undone = entries.corrected(first, "undone", 0, second.after)
    changes = [a.rating - b.rating for a, b in zip(second.after, second.before, strict=True)]
    assert [one.rating - 1500 for one in undone.after] == approx(changes)
    assert entries.corrected(first, "restored", 0, undone.after).after == second.after
