"""Turns that the server claims, and the time that an outage gives back."""

import pytest

from fivefold.api.problems import Refusal
from fivefold.features.games import clocks
from fivefold.features.games.clocks import Uptime
from fivefold.features.games.commands import Claim, Expire, StartDuel
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import GameFinished, TurnTimedOut
from fivefold.features.games.state import Game, fold

SEED = bytes(32)
DUEL = fold(
    "g", decide(Game("g"), StartDuel("general", ("bob",), False, 30, True), Context("ann", 0, SEED))
)


def at(now, command, uptime, player=""):
    return decide(DUEL, command, Context(player, now, SEED, uptime=uptime))


def too_early(*what):
    with pytest.raises(Refusal, match="too_early"):
        at(*what)


def test_a_late_turn_times_out():
    too_early(30_000, Expire(), Uptime(30_000))
    claim, end = at(30_001, Expire(), Uptime(30_001))
    assert (claim, type(end)) == (TurnTimedOut(30_001, b"", 0), GameFinished)


def test_nothing_is_claimed_while_players_may_not_be_getting_through():
    too_early(60_000, Expire(), Uptime(29_000))


def test_an_outage_gives_its_time_back_also_against_a_claim_by_hand():
    uptime = Uptime(20_000).alive(50_000)
    assert DUEL.claims_at(uptime.outages) == 62_000
    too_early(62_000, Claim(), uptime, "bob")
    assert at(62_001, Claim(), uptime, "bob")[0].claimed_by == 1


def test_only_the_part_of_an_outage_that_lies_in_the_turn_counts():
    assert clocks.extended(100, 200, [(0, 90), (300, 400)]) == 200
    assert clocks.extended(100, 200, [(0, 150)]) == 250 + clocks.RECONNECTION_MS


def test_the_outages_kept_are_bounded_and_lose_no_time():
    uptime = Uptime(1)
    for number in range(1, 601):
        uptime = uptime.alive(number * 2000)
    assert len(uptime.outages) == clocks.OUTAGES_KEPT
    assert sum(end - start for start, end in uptime.outages) == 1_200_000 - 1


def test_an_outage_that_a_wrong_clock_made_up_is_taken_back():
    uptime = Uptime(20_000).alive(40 * 86_400_000).alive(50_000)
    assert uptime.outages == ((20_000, 50_000),)
