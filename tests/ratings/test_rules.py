"""Glicko-2, and how a rating follows from a duel."""

from random import Random

import pytest
from pytest import approx

from fivefold.features.ratings import career, entries, glicko
from fivefold.features.ratings.career import Career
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
        seen += (rating for rating in entry.after if rating.games >= 10)
    assert max(abs(one.rating - 1500) for one in seen) < 500
    assert max(one.deviation for one in seen) < 200
    assert max(one.volatility for one in seen) < glicko.VOLATILITIES[1]


def test_the_deviation_grows_in_absence_up_to_its_first_value():
    [rating, _] = duel((UNRATED, UNRATED), 1).after
    deviations = [rating.skill_at(days * DAY).deviation for days in (0, 1, 100, 10_000)]
    assert rating.deviation == deviations[0] < deviations[1] < deviations[2] < deviations[3] == 350


def test_a_refund_of_format_2_gave_back_what_a_game_took():
    first = duel((UNRATED, UNRATED), 1)
    assert entries.refunded(first, "undone", 0, first.after).after == first.before
    second = duel(first.after, 0)
    undone = entries.refunded(first, "undone", 0, second.after)
    changes = [a.rating - b.rating for a, b in zip(second.after, second.before, strict=True)]
    assert [one.rating - 1500 for one in undone.after] == approx(changes)
    assert entries.refunded(first, "restored", 0, undone.after).after == second.after


def test_a_void_does_not_pay_again_for_points_that_were_won_back():
    def games(*scores):
        rating, found = UNRATED, []
        for number, score in enumerate(scores):
            game = Duel(str(number), 0, "general", ("ann", f"rival {number}"), score)
            found.append(entries.played(game, (rating, UNRATED)))
            rating = found[-1].after[0]
        return found

    loss, *later = games(0, *[1, 0] * 5)
    now = (later[-1].after[0], loss.after[1])
    undone = career.corrected(loss.duel, "undone", 0, now, {0: Career("ann", [loss, *later])})
    assert undone.after == (games(*[1, 0] * 5)[-1].after[0], now[1])
    assert entries.refunded(loss, "undone", 0, now).after[0].rating > undone.after[0].rating + 100
