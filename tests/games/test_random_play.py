"""Seeded games of legal and illegal commands."""

import random
from collections import Counter

import msgspec
import pytest

from fivefold.api.problems import Refusal
from fivefold.features.games import history
from fivefold.features.games.check import check_finished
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
from fivefold.features.games.publish import public_events, view
from fivefold.features.games.state import Game, evolve, fold
from fivefold.features.games.summaries import summary
from fivefold.rules import RULES

BOXES = sorted({box for rules in RULES.values() for box in rules.boxes})


def any_command(chance):
    positions = tuple(sorted(chance.sample(range(5), chance.randint(0, 5))))
    version = chance.choice([None] * 9 + [3])
    weighted = {
        Roll(
            chance.choice(["", "a", "00ff", "Ab"]), chance.choice([None, positions]), version
        ): 300,
        Hold(positions): 150,
        Score(chance.choice(BOXES), chance.random() < 0.7): 500,
        Accept(): 50,
        Decline(): 3,
        Forfeit(): 0.5,
        Claim(): 5,
    }
    return chance.choices(list(weighted), list(weighted.values()))[0]


def state(game):
    fields = msgspec.structs.asdict(game) | {"rules": game.rules.id, "history": game.version}
    return msgspec.to_builtins(fields)


def play_at_random(chance, rules, outcomes):
    players = [f"p{number}" for number in range(chance.randint(1, 4))]
    game, seed, now = Game("00game"), chance.randbytes(32), 10**12
    command, player = Start(rules, tuple(players[1:]), False, chance.choice([None, 3])), "p0"
    while not game.ended:
        before = state(game)
        try:
            events = decide(game, command, Context(player, now, seed, b"mark"))
        except Refusal as refusal:
            events = []
            outcomes[refusal.code] += 1
        assert state(game) == before, "deciding changed the game"
        for event in events:
            evolve(game, event)
        command, now = any_command(chance), now + chance.randint(-100, 400)
        player = chance.choice([*players, "stranger", *[players[game.turn]] * 6])
    return game


@pytest.mark.parametrize("rules", RULES)
def test_refusals_change_nothing_and_replay_equals_live_state(rules):
    outcomes = Counter()
    for seed in range(40):
        game = play_at_random(random.Random(f"{rules} {seed}"), rules, outcomes)
        outcomes[game.status] += 1
        stored = [history.decode_event(history.encode(event)) for event in game.history]
        assert state(fold(game.id, stored)) == state(game)
        assert [event.at for event in stored] == sorted(event.at for event in stored)
        for seat in game.seats:
            upper = sum(seat.card.get(box, 0) for box in game.rules.boxes[:6])
            assert seat.upper_bonus == (35 if rules != "general" and upper >= 63 else 0)
            assert seat.total == sum(seat.card.values()) + seat.upper_bonus + seat.extra_bonus
        if game.status == "finished":
            assert check_finished(game.id, public_events(game.id, stored)) == []
    assert outcomes.keys() >= {
        *("finished", "declined", "not_a_player", "not_your_turn", "roll_first", "all_held"),
        *("no_throws_left", "box_filled", "box_not_allowed", "version_conflict", "too_early"),
    }


@pytest.mark.parametrize("rules", RULES)
def test_a_summary_is_the_view_of_the_whole_fold(rules):
    for seed in range(12):
        game = play_at_random(random.Random(f"{rules} {seed}"), rules, Counter())
        stored = list(map(history.encode, game.history))
        depends_on_throws = game.rated and not all(seat.card for seat in game.seats)
        assert summary(game.id, stored) == (None if depends_on_throws else view(game))
        assert summary(game.id, stored[:-1]) is None
        assert summary(game.id, [b"", *stored]) is None
