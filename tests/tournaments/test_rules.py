"""Whole tournaments with ties and leavers. The rules are checked from the events alone."""

import asyncio
import random
from collections import Counter
from itertools import chain, combinations, islice

import pytest
from msgspec.structs import replace

from fivefold.api.problems import Refusal
from fivefold.features.tournaments import events, formats, pairing, swiss
from fivefold.features.tournaments.check import check_history
from fivefold.features.tournaments.commands import Cancel, Create, Join, Leave, Report, Start
from fivefold.features.tournaments.decide import Context, advance, decide
from fivefold.features.tournaments.events import Pairing, Seat, Terms
from fivefold.features.tournaments.scores import scores_of
from fivefold.features.tournaments.standings import ranked
from fivefold.features.tournaments.state import LONGEST_OPEN_MS, Tournament, evolve

PARTITIONS = 4
PLAYED = (Seat(100, True), Seat(100, True))
SIZES = [*range(2, 20), 31, 32, 33, 64, 127, 200]


class Cup:
    """Player p000 has the best rating, and joins last."""

    def __init__(self, kind, players, rounds=None, starts_at=None):
        self.state, self.now = Tournament("t" + "0" * 15), 1000
        self.players = [f"p{number:03}" for number in range(players)]
        self.ratings = {player: 2000.0 - place for place, player in enumerate(self.players)}
        self.send("host", Create(Terms("Cup", "general", kind, 30, rounds, starts_at)))
        for player in reversed(self.players):
            self.send(player, Join())

    def send(self, player, command):
        happened = decide(self.state, command, Context(player, self.now, PARTITIONS))
        for event in happened:
            evolve(self.state, event)
        return happened

    def advance(self):
        return self.send("", advance(self.state, self.ratings))

    def play(self, seed=0, ties=0.15, leavers=0.0, winner=None, leaver=None):
        chance = random.Random(seed)
        self.send("host", Start())
        while self.advance() and not self.state.ended:
            while self.state.playing:
                game, (pair, _) = next(iter(self.state.playing.items()))
                if chance.random() < leavers:
                    self.send(chance.choice(self.players), Leave(chance.random() < 0.5))
                if leaver:
                    self.send(leaver, Leave())
                won = None if chance.random() < ties else (winner or chance.choice)(pair)
                self.send("", Report(game, won, PLAYED))
        assert self.state.ended
        assert check_history(self.state.id, self.state.history, PARTITIONS) is None
        return self

    def rounds(self):
        """Each round's pairs, with the state from just before it."""
        before = Tournament(self.state.id)
        for event in self.state.history:
            if isinstance(event, events.RoundStarted):
                yield [one.players for one in event.pairings], before
            evolve(before, event)

    def games(self):
        return [one.players for one in chain(*self.state.rounds) if one.game]

    def byes(self):
        return Counter(one.players[0] for one in chain(*self.state.rounds) if not one.game)

    def widest_lead(self):
        leads = Counter(first for first, _ in self.games())
        leads.subtract(second for _, second in self.games())
        return max(map(abs, leads.values()))


def all_pairings(players):
    if len(players) < 2:
        yield [tuple(players)] * len(players)
        return
    first, *rest = players
    if len(players) % 2:
        yield from ([(first,), *more] for more in all_pairings(rest))
    for other in rest:
        for more in all_pairings([one for one in rest if one != other]):
            yield [(first, other), *more]


def legal_rounds(before):
    met = {frozenset(one.players) for one in chain(*before.rounds) if one.game}
    return [pairs for pairs in all_pairings(before.staying) if not met & {*map(frozenset, pairs)}]


@pytest.mark.parametrize("players", SIZES)
def test_a_swiss_plays_every_round_asked_for_without_a_repeat_or_a_second_bye(players):
    everyone = players - 1 + players % 2
    long = (players // 2, players // 2 + 1, everyone, 100) if players <= 33 else (12,)
    for asked in {None, *long}:
        cup = Cup("swiss", players, asked).play(seed=asked or 0)
        assert len(cup.state.rounds) == min(asked or (players - 1).bit_length(), everyone)
        assert cup.state.history[-1].ending == "complete"
        assert len({*map(frozenset, cup.games())}) == len(cup.games())
        assert set(cup.byes().values()) <= {1}
        assert all(sorted(chain(*pairs)) == cup.players for pairs, _ in cup.rounds())
        assert cup.widest_lead() <= 4


@pytest.mark.parametrize("players", SIZES)
def test_a_swiss_goes_on_without_its_leavers(players):
    for seed in range(6 if players < 20 else 1):
        cup = Cup("swiss", players, 3 + 2 * seed).play(seed, leavers=0.1)
        assert len({*map(frozenset, cup.games())}) == len(cup.games())
        for pairs, before in cup.rounds():
            assert sorted(chain(*pairs)) == sorted(before.staying)
            scores, byes = scores_of(before), [pair[0] for pair in pairs if len(pair) == 1]
            assert len(byes) == len(before.staying) % 2
            if byes and scores[byes[0]].byes:
                others = [one[0] for one in chain(*legal_rounds(before)) if len(one) == 1]
                assert all(scores[one].byes for one in others)
        if cup.state.history[-1].ending != "complete":
            assert cup.state.history[-1].ending == "too_few_players"
            assert len(cup.state.staying) < 2 or not legal_rounds(cup.state)


@pytest.mark.parametrize("players", [7, 8, 9, 11, 12, 15])
def test_a_long_swiss_that_loses_a_player_still_plays_what_the_rest_can(players):
    rounds = players - 2
    for seed in range(min(players, 8)):
        cup = Cup("swiss", players, rounds).play(seed, leaver=f"p{seed:03}")
        assert (len(cup.state.rounds), cup.state.history[-1].ending) == (rounds, "complete")


def test_a_slow_round_is_paired_the_same_in_a_process_of_its_own():
    rounds = Cup("swiss", 7, 5).play(leaver="p003").rounds()
    pairs, before = next(islice(rounds, 2, None))
    assert swiss.is_slow(before)
    assert list(asyncio.run(pairing.next_round(before, {})).pairs) == pairs


def test_nobody_joins_and_leaves_for_ever():
    cup = Cup("swiss", 0)
    for _ in range(5):
        assert cup.send("ann", Join()) + cup.send("ann", Leave())
    assert refusal_of(cup, "ann", Join()) == "forbidden"


@pytest.mark.parametrize("seed", range(12))
def test_no_legal_swiss_round_has_nearer_scores(seed):
    for pairs, before in Cup("swiss", 8 + 2 * (seed % 2), 4).play(seed).rounds():
        points = {player: one.points for player, one in scores_of(before).items()}
        gaps = [
            sum((points[one] - points[other]) ** 2 for one, other in round)
            for round in (pairs, *legal_rounds(before))
        ]
        assert gaps[0] == min(gaps)


def test_a_large_swiss_without_ties_only_ever_pairs_equal_scores():
    for pairs, before in Cup("swiss", 128).play(ties=0).rounds():
        scores = scores_of(before)
        assert all(scores[one].points == scores[other].points for one, other in pairs)


@pytest.mark.parametrize("players", [size for size in SIZES if size <= 32])
def test_in_a_round_robin_all_who_stay_meet_once(players):
    cup = Cup("round_robin", players).play()
    assert sorted(map(sorted, cup.games())) == sorted(map(list, combinations(cup.players, 2)))
    assert cup.widest_lead() == 1 - players % 2
    cup = Cup("round_robin", players).play(players, leavers=0.02)
    met = Counter(map(frozenset, cup.games()))
    assert all(met[frozenset(pair)] == 1 for pair in combinations(cup.state.staying, 2))


@pytest.mark.parametrize("players", SIZES)
def test_a_knockout_favours_the_top_seeds_and_replays_ties(players):
    cup = Cup("knockout", players).play(players, winner=min)
    rounds = [pairs for pairs, _ in cup.rounds()]
    assert sorted(cup.byes()) == cup.players[: 2 ** len(rounds) - players]
    for left, pairs in enumerate(reversed(rounds), 1):
        assert sorted(chain(*pairs)) == cup.players[: 2**left]
    ties = sum(one.winner is None for one in cup.state.results.values())
    assert len(cup.games()) == players - 1 + ties
    assert cup.state.history[-1].winner == "p000" == ranked(cup.state)[0].player


@pytest.mark.parametrize("players", SIZES)
def test_nobody_who_has_lost_or_left_plays_on_in_a_knockout(players):
    cup = Cup("knockout", players).play(players, leavers=0.3)
    for pairs, before in cup.rounds():
        winners = {game: one.winner for game, one in before.results.items()}
        decided = [one for one in chain(*before.rounds) if winners.get(one.game)]
        beaten = {one for pair, game in decided for one in pair if one != winners[game]}
        assert sorted(chain(*pairs)) == sorted(set(before.staying) - beaten)
    assert [cup.state.history[-1].winner] == (
        [*cup.state.have_played.intersection(formats.contenders(cup.state))] or [None]
    )


def test_ties_in_the_standings_break_by_the_strength_of_those_beaten():
    beats = {(3, 0), (3, 1), (0, 1), (0, 2), (1, 2), (2, 3)}

    def winner(pair):
        return pair[0] if tuple(int(one[1:]) for one in pair) in beats else pair[1]

    standings = ranked(Cup("round_robin", 4).play(ties=0, winner=winner).state)
    assert [(one.player, one.points, one.sonneborn_berger) for one in standings] == [
        *(("p003", 2, 3), ("p000", 2, 2), ("p002", 1, 2), ("p001", 1, 1))
    ]


def refusal_of(cup, player, command):
    with pytest.raises(Refusal) as caught:
        cup.send(player, command)
    return caught.value.code


def test_joining_and_starting_have_their_limits():
    assert refusal_of(Cup("swiss", 1), "host", Start()) == "too_few_players"
    assert refusal_of(Cup("round_robin", 32), "late", Join()) == "tournament_full"
    assert refusal_of(cup := Cup("knockout", 1024), "late", Join()) == "tournament_full"
    assert refusal_of(cup, "p000", Start()) == refusal_of(cup, "p000", Cancel()) == "forbidden"
    assert cup.send("host", Start())
    assert cup.send("host", Start()) == cup.send("p000", Join()) == []
    assert refusal_of(cup, "late", Join()) == "not_open"


@pytest.mark.parametrize(
    ("players", "starts_at", "due", "ending"),
    [(2, 5000, 5000, None), (1, 5000, 5000, "too_few_players"), (2, None, 0, "expired")],
)
def test_when_its_time_comes_it_starts_or_says_why_not(players, starts_at, due, ending):
    cup = Cup("swiss", players, starts_at=starts_at)
    cup.now = (due or 1000 + LONGEST_OPEN_MS) - 1
    assert cup.send("", Start()) == []
    cup.now += 1
    [event] = cup.send("", Start())
    assert getattr(event, "ending", None) == ending


def test_a_round_or_a_result_that_comes_twice_or_late_counts_once():
    cup = Cup("swiss", 4)
    cup.send("host", Start())
    stale = advance(cup.state, cup.ratings)
    cup.send("p003", Leave())
    assert cup.send("", stale) == []
    assert cup.advance()
    [(game, (pair, _))] = cup.state.playing.items()
    assert cup.send("", Report(game, pair[0]))
    assert cup.send("", Report(game, pair[1])) == []


@pytest.mark.parametrize("kind", formats.FORMATS)
def test_the_check_finds_a_round_that_was_paired_by_hand(kind):
    cup = Cup(kind, 8).play(ties=0)
    starts = [n for n, one in enumerate(cup.state.history) if isinstance(one, events.RoundStarted)]
    forged = Cup(kind, 8)
    for event in cup.state.history[len(forged.state.history) : starts[1]]:
        evolve(forged.state, event)
    again = tuple(one.players for one in forged.state.rounds[0])
    forged.send("", replace(advance(forged.state, {}), pairs=again))
    assert check_history(cup.state.id, forged.state.history, PARTITIONS)[0] == starts[1] + 1
    history = cup.state.history[: starts[0] + 1]
    first, *rest = history[-1].pairings
    history[-1] = replace(history[-1], pairings=(Pairing(first.players, "other"), *rest))
    assert check_history(cup.state.id, history, PARTITIONS)
