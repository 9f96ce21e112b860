"""Given the searches, when a command, then events; and who is paired with whom."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from fivefold.features.pools import pairing
from fivefold.features.pools.commands import Drop, Join, Leave, Pair
from fivefold.features.pools.decide import decide
from fivefold.features.pools.events import Paired, Pool, SearchBegan, SearchEnded
from fivefold.features.pools.state import Search, evolve

FAST, SLOW = Pool("general", 30), Pool("general", 86_400)
ANN, BOB = Search("ann", FAST, 1500, 1), Search("bob", FAST, 1520, 2)
BOTH_WAIT = [SearchBegan(1, "ann", FAST, 1500), SearchBegan(2, "bob", FAST, 1520)]
PAIRED = Paired(9, ("ann", "bob"), FAST, "g")


def after(events, command, player=""):
    searches = {}
    for event in events:
        evolve(searches, event)
    return decide(searches, command, player, 9)


def test_a_player_has_one_search():
    assert after([], Join(FAST, 1500), "ann") == [SearchBegan(9, "ann", FAST, 1500)]
    assert after(BOTH_WAIT, Join(FAST, 1700), "ann") == []
    moved = [SearchEnded(9, "ann", "left"), SearchBegan(9, "ann", SLOW, 1500)]
    assert after(BOTH_WAIT, Join(SLOW, 1500), "ann") == moved


def test_leaving_and_being_paired_have_one_outcome():
    assert after(BOTH_WAIT, Pair((ANN, BOB), "g")) == [PAIRED]
    assert after([*BOTH_WAIT, SearchEnded(3, "bob", "left")], Pair((ANN, BOB), "g")) == []
    assert after([], Leave(), "ann") == []


def test_a_search_gives_one_game_and_never_with_oneself():
    assert after([*BOTH_WAIT, PAIRED], Pair((BOB, ANN), "h")) == []
    assert after([*BOTH_WAIT, PAIRED], Drop(ANN, "lapsed")) == []
    assert after(BOTH_WAIT, Pair((ANN, ANN), "g")) == []


def test_a_matched_player_searches_again_only_after_that_game():
    assert after([*BOTH_WAIT, PAIRED], Join(SLOW, 1500, "older"), "ann") == []
    again = [SearchEnded(9, "ann", "over"), SearchBegan(9, "ann", FAST, 1600)]
    assert after([*BOTH_WAIT, PAIRED], Join(FAST, 1600, "g"), "ann") == again


def test_a_player_who_left_too_late_leaves_once_and_may_search_again():
    left = [*BOTH_WAIT, PAIRED, SearchEnded(9, "ann", "left")]
    assert after(left, Leave(), "ann") == []
    assert after(left, Join(FAST, 1500), "ann")[-1] == SearchBegan(9, "ann", FAST, 1500)


def paired(ratings, now):
    waiting = [Search(str(rating), FAST, rating, 0) for rating in ratings]
    return {(a.rating, b.rating) for a, b in pairing.pairs(waiting, lambda *_: True, now)}


def test_the_nearest_are_paired_first_and_the_reach_widens():
    assert paired([1400, 1480, 1500, 2400], 0) == {(1480, 1500)}
    assert (paired([1400, 1650], 2000), paired([1400, 1650], 3000)) == (set(), {(1400, 1650)})


@given(
    st.lists(st.integers(0, 3000), max_size=12),
    st.sets(st.frozensets(st.integers(0, 11).map(str), min_size=2, max_size=2)),
)
def test_before_ten_seconds_no_two_who_may_play_are_left(ratings, blocks):
    def may_play(one, other):
        return frozenset((one, other)) not in blocks

    waiting = [Search(str(number), FAST, rating, 0) for number, rating in enumerate(ratings)]
    found = [(a.player, b.player) for a, b in pairing.pairs(waiting, may_play, 9000)]
    seated = [player for pair in found for player in pair]
    left = {one.player for one in waiting} - set(seated)
    assert len(seated) == len(set(seated))
    assert all(may_play(*pair) for pair in found)
    assert not any(may_play(*pair) for pair in combinations(left, 2))
