"""Given events, when a command, then events or a refusal."""

import pytest

from fivefold.api.problems import Refusal
from fivefold.dice import commitment
from fivefold.features.games.commands import (
    Accept,
    Claim,
    Decline,
    Forfeit,
    Hold,
    Roll,
    Score,
    Start,
)
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import (
    BoxScored,
    ChallengeAccepted,
    ChallengeSent,
    DiceHeld,
    DiceRolled,
    GameStarted,
    PlayerForfeited,
)
from fivefold.features.games.state import evolve, fold
from fivefold.rules import RULES

SEED = bytes(range(32))
ANN, BOB, CAT = "ann", "bob", "cat"


def terms(*players, rules="general", turn_seconds=None):
    return 1000, b"", rules, players, False, turn_seconds, commitment(SEED)


def started(*players, **details):
    return GameStarted(*terms(*players, **details))


def rolled(text, seat=0):
    return DiceRolled(1000, b"", seat, 1, b"", tuple(map(int, text)))


def scored(box, points, seat=0):
    return BoxScored(1000, b"", seat, box, points, 0, 0)


def all_but_chance(*totals):
    """Each seat fills every other box, with its total in the first."""
    boxes = [box for box in RULES["general"].boxes if box != "chance"]
    return [
        scored(box, total if box == "ones" else 0, seat)
        for box in boxes
        for seat, total in enumerate(totals)
    ]


class Given:
    def __init__(self, *events):
        self.game = fold("00game", events)

    def when(self, command, by=ANN, now=2000):
        events = decide(self.game, command, Context(by, now, SEED, b"mark"))
        for event in events:
            evolve(self.game, event)
        return events

    def refuses(self, command, **details):
        with pytest.raises(Refusal) as refusal:
            self.when(command, **details)
        return refusal.value.code

    @property
    def results(self):
        return [seat.result for seat in self.game.seats]


SOLO, DUEL, TABLE = started(ANN), started(ANN, BOB), started(ANN, BOB, CAT)
INVITED = ChallengeSent(*terms(ANN, BOB, CAT))
ONCE, THRICE = [rolled("33351")], [rolled("33351")] * 3


@pytest.mark.parametrize(
    ("events", "command", "by", "code"),
    [
        ([], Roll(), ANN, "not_found"),
        ([], Start("general", (BOB, ANN)), ANN, "self_challenge"),
        ([SOLO], Roll(expected_version=9), BOB, "not_a_player"),
        ([INVITED], Roll(expected_version=9), BOB, "version_conflict"),
        ([INVITED], Roll(), BOB, "not_playing"),
        ([INVITED], Forfeit(), ANN, "not_playing"),
        ([INVITED], Accept(), ANN, "not_challenged"),
        ([DUEL], Decline(), BOB, "not_challenged"),
        ([DUEL], Score("chance"), BOB, "not_your_turn"),
        ([SOLO], Hold((0,)), ANN, "roll_first"),
        ([SOLO], Roll(hold=(0,)), ANN, "roll_first"),
        ([SOLO], Score("chance"), ANN, "roll_first"),
        ([SOLO, *THRICE], Roll(), ANN, "no_throws_left"),
        ([SOLO, *THRICE], Hold((0,)), ANN, "no_throws_left"),
        ([SOLO, *ONCE], Roll(hold=(0, 1, 2, 3, 4)), ANN, "all_held"),
        ([SOLO, scored("pair", 6), *ONCE], Score("pair"), ANN, "box_filled"),
        ([SOLO, *ONCE], Score("yahtzee"), ANN, "box_not_allowed"),
        ([SOLO, *ONCE], Score("sixes"), ANN, "cross_off_unconfirmed"),
        ([DUEL], Claim(), BOB, "too_early"),
        ([started(ANN, BOB, turn_seconds=1)], Claim(), BOB, "too_early"),
        ([started(ANN, BOB, turn_seconds=1)], Claim(), ANN, "not_your_turn"),
        ([TABLE, PlayerForfeited(1000, b"", 1, None)], Forfeit(), BOB, "not_playing"),
        ([DUEL, *all_but_chance(1, 1), scored("chance", 9)], Forfeit(), ANN, "card_full"),
    ],
)
def test_a_command_out_of_place_is_refused(events, command, by, code):
    assert Given(*events).refuses(command, by=by) == code


def test_play_starts_with_the_challenger_when_the_last_accepts():
    given = Given(INVITED)
    assert given.when(Accept(), by=CAT) == [ChallengeAccepted(2000, b"mark", 2)]
    assert [type(event) for event in given.when(Accept(), BOB)] == [ChallengeAccepted, GameStarted]
    assert (given.game.status, given.game.turn) == ("playing", 0)


def test_the_challenger_may_decline_and_nobody_wins():
    given = Given(INVITED)
    given.when(Decline())
    assert (given.game.status, given.results) == ("declined", [None] * 3)


def test_a_roll_with_a_hold_is_both_and_keeps_the_held_dice():
    held, thrown = Given(SOLO, *ONCE).when(Roll("ab", hold=(0, 3)))
    assert held == DiceHeld(2000, b"mark", 0, (0, 3))
    assert (thrown.dice[0], thrown.dice[3], thrown.throw, thrown.idempotency_hash) == (3, 5, 2, b"")


def test_holds_stay_until_released_or_the_turn_ends():
    given = Given(SOLO, *ONCE, DiceHeld(1000, b"", 0, (3,)))
    assert given.when(Hold((3,))) == []
    assert given.when(Roll())[0].dice[3] == 5
    given.when(Score("chance"))
    assert (given.game.held, given.game.dice, given.game.throws) == ((), (), 0)


def test_a_turn_takes_100_changes_of_hold():
    given = Given(SOLO, *ONCE)
    for change in range(100):
        assert given.when(Hold((change % 2,)))
    assert given.refuses(Hold((4,))) == "too_many_holds"
    assert given.when(Hold((1,))) == []


def test_a_games_times_never_go_back():
    assert Given(SOLO).when(Roll(), now=5)[0].at == 1000


def test_the_100_does_not_count_toward_the_63():
    given = Given(started(ANN, rules="yahtzee"), scored("yahtzee", 50), rolled("66666"))
    assert given.when(Score("sixes")) == [BoxScored(2000, b"mark", 0, "sixes", 30, 0, 100)]
    assert (given.game.seats[0].upper_total, given.game.seats[0].total) == (30, 180)


def test_several_at_the_highest_total_tie_and_the_rest_lose():
    last = [scored("chance", 15, 0), scored("chance", 15, 1), rolled("33351", 2)]
    given = Given(TABLE, *all_but_chance(5, 4, 5), *last)
    assert given.when(Score("chance"), by=CAT)[-1].seed == SEED
    assert given.results == ["tie", "loss", "tie"]


def test_a_full_card_stands_when_the_opponent_then_forfeits():
    given = Given(DUEL, *all_but_chance(1, 5), scored("chance", 1))
    seats = given.when(Forfeit(), by=BOB)[-1].seats
    assert [(seat.full_card, seat.result) for seat in seats] == [(True, "win"), (False, "loss")]


def test_the_last_one_left_at_a_table_wins():
    given = Given(TABLE, *ONCE)
    given.when(Forfeit())
    assert (given.game.status, given.game.turn, given.game.dice) == ("playing", 1, ())
    given.when(Forfeit(), by=CAT)
    assert given.results == ["loss", "win", "loss"]


def test_a_claim_forfeits_the_late_player():
    given = Given(started(ANN, BOB, turn_seconds=1), *ONCE)
    assert given.when(Claim(), by=BOB, now=2001)[0] == PlayerForfeited(2001, b"mark", 0, 1)
    assert given.results == ["loss", "win"]
