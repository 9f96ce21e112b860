"""Pairings, removals and silence, as events and in the checks that replay them."""

import pytest

from fivefold.api.problems import Refusal
from fivefold.features.games import history
from fivefold.features.games.check import check_finished, check_history
from fivefold.features.games.clocks import Uptime
from fivefold.features.games.commands import (
    Accept,
    Challenge,
    Claim,
    Expire,
    Forfeit,
    Hold,
    Remove,
    Roll,
    Score,
    Start,
    StartDuel,
    with_terms,
)
from fivefold.features.games.conduct import Conduct
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import PlayerForfeited, Terms, TurnTimedOut
from fivefold.features.games.publish import public_events, view
from fivefold.features.games.state import Game, evolve

SEED, DAY = bytes(32), 86_400_000
STRICT = StartDuel("general", ("bob",), turn_seconds=30, auto_claim=True)
DUEL = [("ann", 0, Start("general", ("bob",))), ("bob", 0, Accept())]


def after(*steps, upgraded_at=0):
    game = Game("game")
    for player, now, command in steps:
        uptime = Uptime(now, upgraded_at=upgraded_at)
        evolve(game, *decide(game, command, Context(player, now, SEED, b"hash", uptime=uptime)))
    assert check_history(game.id, game.history, SEED) == []
    if game.status == "finished":
        assert check_finished(game.id, public_events(game.id, game.history)) == []
    return game


def types(game):
    return [type(event).__name__ for event in game.history]


@pytest.mark.parametrize("terms", [Terms("pool", rated=False), Terms("tournament", "t1", True)])
def test_a_paired_game_is_no_challenge_and_nobody_claims_its_late_turn(terms):
    game = after(("ann", 0, with_terms(STRICT, terms)), ("", 30_001, Expire()))
    assert types(game) == ["PlayersPaired", "GameStarted", "TurnTimedOut", "GameFinished"]
    shown = view(game)
    assert (shown.origin, shown.tournament) == (terms.origin, terms.tournament)
    assert (game.rated, shown.rated) == (terms.rated, False)
    assert all(seat.accepted for seat in shown.seats)


def test_an_invitations_duel_keeps_the_public_events_of_a_challenge():
    invited = after(("ann", 0, with_terms(StartDuel("general", ("bob",)), Terms("invitation"))))
    assert public_events("g", invited.history) == public_events("g", after(*DUEL).history)
    assert (invited.origin, after(*DUEL).origin) == ("invitation", "challenge")


def test_a_time_out_needs_a_strict_clock_that_has_run_out():
    lenient = Challenge("general", ("bob",), turn_seconds=30)
    for game, at in (
        (after(("ann", 0, STRICT)), 30_000),
        (after(("ann", 0, lenient), DUEL[1]), DAY),
    ):
        [finding] = check_history(game.id, [*game.history, TurnTimedOut(at, b"", 0)], SEED)
        assert finding.check == "move"


def test_a_removal_calls_a_challenge_off_in_nobodys_name():
    game = after(DUEL[0], ("bob", 5, Remove()))
    assert (types(game)[1:], game.status) == (["PlayerRemoved", "ChallengeExpired"], "declined")


def test_the_log_says_what_each_seat_did():
    others = ("bob", "cid", "dan")
    game = after(
        ("ann", 0, Challenge("general", others, turn_seconds=30, auto_claim=True)),
        *((player, 0, Accept()) for player in others),
        ("ann", 1, Roll()),
        ("ann", 1, Score("chance")),
        ("bob", 2, Roll()),
        ("bob", 2, Hold((0, 1))),
        ("bob", 3, Remove()),
        ("cid", 4, Roll()),
        ("cid", 4, Forfeit()),
        ("", 30_005, Expire()),
    )
    assert history.log_entry(game.id, game.history, game.version, b"").conduct == (
        Conduct(acted=True, had_turn=True, left=None),
        Conduct(acted=True, had_turn=False, left="removed"),
        Conduct(acted=True, had_turn=False, left="gave_up"),
        Conduct(acted=False, had_turn=False, left="timed_out"),
    )


@pytest.mark.parametrize(
    ("moves", "upgraded_at", "days"),
    [([], 0, 30), ([("ann", 20 * DAY, Roll())], 0, 50), ([], 400 * DAY, 430)],
)
def test_a_turn_with_no_clock_can_be_claimed_after_30_days_of_silence(moves, upgraded_at, days):
    def claimed(at, by="bob"):
        return after(*DUEL, *moves, (by, at, Claim()), upgraded_at=upgraded_at)

    with pytest.raises(Refusal, match="too_early"):
        claimed(days * DAY)
    with pytest.raises(Refusal, match="not_your_turn"):
        claimed(days * DAY + 1, by="ann")
    assert claimed(days * DAY + 1).history[-2] == PlayerForfeited(days * DAY + 1, b"hash", 0, 1)
