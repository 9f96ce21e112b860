"""Byes, tie-breaks, absent players and titles. Each expected figure is worked out beside it."""

import random
from itertools import combinations

import pytest
from msgspec.structs import replace

from fivefold.api.views import Player
from fivefold.features.tournaments import events, publish
from fivefold.features.tournaments.check import check_history
from fivefold.features.tournaments.commands import Advance, Cancel, Leave, Report, Start
from fivefold.features.tournaments.decide import Context, advance, decide
from fivefold.features.tournaments.events import Seat
from fivefold.features.tournaments.scores import NO_VOIDS
from fivefold.features.tournaments.standings import champion, ranked
from fivefold.features.tournaments.state import Tournament, evolve, fold
from tests.tournaments.test_rules import PARTITIONS, PLAYED, Cup

DAY_MS = 24 * 3600 * 1000
NOBODY_CAME = (Seat(0, False, "timed_out"), Seat(0, False))


def given(kind, seeds, planned, *rounds, edition=events.EDITION):
    """The round "a>b c=d e f?g" has a win, a tie, a bye and the game "fg" in play."""
    terms = events.Terms("", "general", kind, 30)
    history = [
        events.TournamentCreated(0, b"", "host", terms),
        events.TournamentStarted(0, b""),
        events.PlayersSeeded(0, b"", tuple(seeds), (), planned, edition),
    ]
    for number, text in enumerate(rounds, 1):
        words = text.split()
        pairings = [events.Pairing(tuple(one[::2]), one[::2] if one[1:] else None) for one in words]
        history.append(events.RoundStarted(0, b"", number, tuple(pairings)))
        for one in words:
            if one[1:2] in (">", "="):
                winner = one[0] if one[1] == ">" else None
                history.append(events.GameDecided(0, b"", one[::2], winner, PLAYED))
    return fold("t" + "0" * 15, history)


def finished(tournament):
    command = Advance(len(tournament.history), {}, ())
    [end] = decide(tournament, command, Context("", 0, PARTITIONS))
    evolve(tournament, end)
    return tournament


def table(tournament, voids=NO_VOIDS):
    rows = ranked(tournament, voids)
    return [(one.player, one.points, one.buchholz, one.sonneborn_berger) for one in rows]


def shown(tournament, voids=NO_VOIDS):
    players = {one: Player(one, one, False, False) for one in ("host", *tournament.players)}
    return publish.view(tournament, players, voids, "Cup")


SWISS_OF_FIVE = ("swiss", "abcde", 3, "a>b c>d e", "e>a b>c d", "a>c d>e b")


def test_a_bye_counts_as_a_game_against_ones_own_points_up_to_half_the_rounds():
    # a, b, d and e have 2 points, and c has 1. Each dummy has min(2, 3 / 2) = 1.5.
    assert table(given(*SWISS_OF_FIVE)) == [
        ("e", 2, 1.5 + 2 + 2, 1.5 + 2),
        ("a", 2, 2 + 2 + 1, 2 + 1),
        ("d", 2, 1 + 1.5 + 2, 1.5 + 2),
        ("b", 2, 2 + 1 + 1.5, 1 + 1.5),
        ("c", 1, 2 + 2 + 2, 2),
    ]
    rows = shown(given(*SWISS_OF_FIVE)).standings
    assert [one.ahead_on for one in rows] == [
        "buchholz",
        "buchholz",
        "sonneborn_berger",
        None,
        None,
    ]


def test_a_dummy_has_no_more_points_than_its_player():
    assert ("c", 1, 1, 1) in table(given("swiss", "abc", 3, "a>b c"))


def test_a_tournament_from_a_release_keeps_its_order_and_its_winner():
    old = finished(given(*SWISS_OF_FIVE, edition=1))
    assert table(old) == [
        ("a", 2, 5, 3),
        ("e", 2, 4, 2),
        ("d", 2, 3, 2),
        ("b", 2, 3, 1),
        ("c", 1, 6, 2),
    ]
    assert (champion(old, {}), champion(finished(given(*SWISS_OF_FIVE)), {})) == ("a", "e")


def test_a_game_in_play_counts_in_no_tie_break():
    before = given("swiss", "abcd", 2, "a>b c>d")
    assert table(given("swiss", "abcd", 2, "a>b c>d", "a?c b?d")) == table(before)


def test_the_game_between_two_level_players_comes_before_their_seeds():
    cup = given("swiss", "abcdef", 3, "a>b c>d e>f", "c>a b>e d=f", "d>a b>f e>c")
    # c beat d (1.5) and a (1), and lost to e (2). e beat f (0.5) and c (2), and lost to b (2).
    assert table(cup)[:2] == [("e", 2, 4.5, 2.5), ("c", 2, 4.5, 2.5)]
    assert shown(cup).standings[0].ahead_on == "head_to_head"
    circle = given("round_robin", "abc", 3, "c>b a", "a>c b", "b>a c")
    assert [(one.player.id, one.ahead_on) for one in shown(circle).standings] == [
        ("a", "seed"),
        ("b", "seed"),
        ("c", None),
    ]


def round_robin(players, results, quitter=None, quits_at=0, leaves=False):
    """The quitter loses every game from a round on, by leaving or by giving up each."""
    cup = Cup("round_robin", players)
    cup.send("host", Start())
    while cup.advance() and not cup.state.ended:
        has_quit = len(cup.state.rounds) >= quits_at
        for game, (pair, _) in list(cup.state.playing.items()):
            winner = results[frozenset(pair)]
            if has_quit and quitter in pair:
                [winner] = set(pair) - {quitter}
            cup.send("", Report(game, winner, PLAYED))
        if has_quit and leaves:
            cup.send(quitter, Leave())
    return cup.state


@pytest.mark.parametrize("players", [4, 5, 6, 7])
def test_a_round_robin_is_the_same_whether_a_third_player_leaves_or_gives_up(players):
    names = Cup("round_robin", players).players
    for seed in range(40):
        chance = random.Random(seed)
        pairs = combinations(names, 2)
        results = {frozenset(pair): chance.choice([*pair, *pair, None]) for pair in pairs}
        quitter, when = chance.choice(names), chance.randint(1, players - 1)
        stayed, left = (
            [
                (one.player, one.points, one.sonneborn_berger, one.wins)
                for one in ranked(round_robin(players, results, quitter, when, leaves))
                if one.player != quitter
            ]
            for leaves in (False, True)
        )
        assert stayed == left


@pytest.mark.parametrize("players", [3, 5, 7, 9, 33])
@pytest.mark.parametrize("rounds", [None, 100])
def test_a_swiss_gives_each_bye_to_the_lowest_who_has_had_none(players, rounds):
    cup = Cup("swiss", players, rounds).play(players)
    for pairs, before in cup.rounds():
        lowest = [one.player for one in ranked(before) if not one.byes][-1]
        assert (lowest,) in pairs
    assert cup.state.rounds[0][-1].players == (cup.players[-1],)


def test_a_swiss_from_a_release_audits_with_its_first_bye_for_the_top_seed():
    cup = Cup("swiss", 3)
    cup.send("host", Start())
    first = replace(advance(cup.state, cup.ratings), pairs=(("p001", "p002"), ("p000",)))
    for edition, is_sound in ((1, True), (events.EDITION, False)):
        seeded = decide(cup.state, first, Context("", cup.now, PARTITIONS, edition=edition))
        fault = check_history(cup.state.id, cup.state.history + seeded, PARTITIONS)
        assert (fault is None) == is_sound


@pytest.mark.parametrize("kind", ["swiss", "knockout", "round_robin"])
@pytest.mark.parametrize("players", [2, 3, 8])
def test_if_nobody_throws_the_absent_are_out_and_nobody_wins(kind, players):
    cup, absent = Cup(kind, players), set()
    cup.send("host", Start())
    while cup.advance() and not cup.state.ended:
        for game, (pair, _) in list(cup.state.playing.items()):
            assert absent.isdisjoint(pair)
            absent.add(pair[0])
            cup.send("", Report(game, pair[1], NOBODY_CAME))
    assert cup.state.history[-1].winner is None
    assert {
        one.player.id for one in shown(cup.state).standings if one.why_out == "absent"
    } == absent
    assert check_history(cup.state.id, cup.state.history, PARTITIONS) is None


@pytest.mark.parametrize(
    ("loser", "ending"),
    [(Seat(5, True, "timed_out"), "timed_out"), (Seat(0, False, "gave_up"), "gave_up")],
)
def test_a_player_who_came_to_the_game_stays_in(loser, ending):
    cup = Cup("swiss", 4)
    cup.send("host", Start())
    cup.advance()
    game, (pair, _) = next(iter(cup.state.playing.items()))
    cup.send("", Report(game, pair[0], (Seat(20, True), loser)))
    assert pair[1] in cup.state.staying
    pairing = shown(cup.state).rounds[0][0]
    assert (pairing.totals, pairing.ending) == ([20, loser.total], ending)


def test_a_knockout_passes_from_a_cheat_to_the_finalist_and_stays_with_whoever_beat_them():
    cup = finished(given("knockout", "abcd", 2, "a>d b>c", "a>b"))
    assert champion(cup, {"ad": ["a"], "ab": ["a"]}) == "b"
    assert champion(cup, {"bc": ["b"], "ab": ["b"]}) == "a"
    assert champion(cup, {"ab": ["a", "b"]}) is None
    view = shown(cup, {"ad": ["a"], "ab": ["a"]})
    [final] = view.rounds[1]
    assert (final.winner, final.voided, final.disqualified) == ("b", False, "a")
    assert [(one.player.id, one.points, one.why_out) for one in view.standings] == [
        ("b", 2, None),
        ("d", 1, "beaten"),
        ("a", 0, "disqualified"),
        ("c", 0, "beaten"),
    ]


def test_a_disqualification_lowers_no_opponents_tie_break():
    cup = finished(given("swiss", "abcd", 2, "a>b c>d", "a>c b>d"))
    # c keeps 1 point as an opponent, so a still has 1 + 1. d gets the point, which lifts b.
    after = table(cup, {"cd": ["c"], "ac": ["c"]})
    assert after[0] == table(cup)[0] == ("a", 2, 2, 2)
    assert ("d", 1, 1 + 1, 1) in after


@pytest.mark.parametrize(("late", "status"), [(DAY_MS, "playing"), (DAY_MS + 1, "cancelled")])
def test_one_that_is_over_a_day_overdue_is_cancelled(late, status):
    cup = Cup("swiss", 2, starts_at=5000)
    cup.now = 5000 + late
    cup.send("", Start())
    assert cup.state.status == status
    assert check_history(cup.state.id, cup.state.history, PARTITIONS) is None


def test_a_cancellation_names_those_who_are_to_be_told():
    cup = Cup("swiss", 3)
    cup.send("p001", Leave())
    assert cup.send("host", Cancel())[0].told == ("p000", "p002")
    assert Tournament(cup.state.id, cup.state.history).terms.name == ""
