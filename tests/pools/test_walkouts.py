"""What counts as walking out, how long it costs, and who is paired afterwards."""

import pytest

from fivefold.features.games.events import (
    BoxScored,
    GameFinished,
    GameStarted,
    PlayerForfeited,
    PlayerRemoved,
    TurnTimedOut,
)
from fivefold.features.games.state import fold
from fivefold.features.pools import pairing, walkouts
from fivefold.features.pools.events import Pool
from fivefold.features.pools.state import Search
from fivefold.features.pools.walkouts import Hindrances
from fivefold.rules import RULES

MINUTE = 60_000
GAVE_UP = PlayerForfeited(0, b"", 0, None)


def game(*leaving, boxes=0, turn_seconds=30):
    """Ann's duel with Bob, which is still in play unless somebody leaves."""
    started = GameStarted(0, b"", "general", ("ann", "bob"), False, turn_seconds, b"")
    filled = [BoxScored(0, b"", 0, box, 0, 0, 0) for box in list(RULES["general"].boxes)[:boxes]]
    end = [GameFinished(0, b"", b"", b"", ())] if leaving else []
    return fold("g", [started, *filled, *leaving, *end])


@pytest.mark.parametrize(
    ("played", "walker"),
    [
        (game(GAVE_UP, boxes=2), "ann"),
        (game(GAVE_UP, boxes=9), None),
        (game(TurnTimedOut(0, b"", 0), boxes=9), "ann"),
        (game(PlayerRemoved(0, b"", 0)), None),
        (game(), None),
    ],
)
def test_walking_out_is_giving_up_early_or_running_out_of_time(played, walker):
    assert walkouts.walked_out(played, 0) == walker


def test_the_wait_grows_and_follows_only_a_walk_out():
    waits = [walkouts.wait_ms("ann", [game(GAVE_UP)] * count, 0) / MINUTE for count in range(6)]
    assert waits == [0, 0, 0, 2, 10, 30]
    three = [game(GAVE_UP)] * 3
    assert [walkouts.wait_ms("ann", three, now) for now in (MINUTE, 3 * MINUTE)] == [MINUTE, 0]
    assert walkouts.wait_ms("bob", three, 0) == 0
    assert walkouts.wait_ms("ann", [game(GAVE_UP, boxes=9), *three], 0) == 0
    assert walkouts.walked_out(three[0], 25 * 60 * MINUTE) is None


def test_only_a_fast_game_that_is_going_on_keeps_a_player_busy():
    assert walkouts.keeps_busy(game(), "bob", 1000)
    assert not walkouts.keeps_busy(game(), "bob", MINUTE)
    assert not walkouts.keeps_busy(game(turn_seconds=3600), "bob", 1000)
    assert not walkouts.keeps_busy(game(GAVE_UP), "bob", 1000)


def paired(**hindrances):
    pool = Pool("general", 30)
    waiting = [Search(name, pool, 1500 + 9 * n**2, 0) for n, name in enumerate(hindrances)]
    found = pairing.unhindered_pairs(waiting, hindrances, lambda *_: True, 0)
    return [(one.player, other.player) for one, other in found]


def test_a_walk_outs_players_meet_again_only_for_want_of_others():
    victim, free, held = Hindrances(avoided="ann"), Hindrances(), Hindrances(is_held=True)
    assert walkouts.hindrances("bob", [game(GAVE_UP)], [], 0) == victim
    assert paired(ann=free, bob=free, cid=free) == [("ann", "bob")]
    assert paired(ann=free, bob=victim, cid=free) == [("bob", "cid")]
    assert paired(ann=free, bob=victim, cid=held) == [("ann", "bob")]
    assert paired(ann=held, bob=free) == []
