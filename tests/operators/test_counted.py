"""What seats count as under a standing, and how operators' changes move a standing."""

import msgspec
import pytest

from fivefold.features.games.events import FinalSeat
from fivefold.features.moderation.actions import Standing, decode_standing
from fivefold.features.moderation.counted import counted
from fivefold.features.moderation.standings import COUNTED, decide
from fivefold.features.players.counting import tally


@pytest.mark.parametrize(
    ("played", "disqualified", "expected"),
    [
        ("win loss", (), "win loss"),
        ("win loss", (0,), "void none"),
        ("win loss", (1,), "win void"),
        ("win loss", (0, 1), "void void"),
        ("tie tie", (0,), "void tie"),
        ("win loss loss", (0,), "void none none"),
        ("win loss loss", (1,), "win void loss"),
        ("tie tie loss", (0,), "void tie loss"),
        ("tie tie loss", (0, 1), "void void none"),
        ("loss loss", (), "loss loss"),
    ],
)
def test_opponents_keep_all_but_their_losses_to_a_disqualified_seat(played, disqualified, expected):
    seats = [FinalSeat(200, True, result) for result in played.split()]
    found = counted(seats, Standing(disqualified=disqualified))
    assert " ".join("void" if one.void else one.result or "none" for one in found) == expected
    assert all(one.card != one.void and not (one.void and one.result) for one in found)


def test_a_void_takes_everything_and_an_unrating_only_results():
    seats = [FinalSeat(200, True, "win"), FinalSeat(20, False, "loss")]
    assert counted(seats, Standing(voided=True)) == [(False, None, True)] * 2
    assert counted(seats, Standing(unrated=True)) == [(True, None, False), (False, None, False)]


def test_at_a_table_only_the_results_against_a_disqualified_seat_change():
    seats = [FinalSeat(9, False, result) for result in ("tie", "tie", "loss")]
    assert set(tally(["cheat", "ann", "bob"], seats, Standing(disqualified=(0,)))) == {
        ("ann", None, "tie"),
        ("ann", "cheat", "tie"),
        ("ann", "bob", "win"),
        ("bob", None, "loss"),
        ("bob", "ann", "loss"),
    }


def test_undoing_one_players_voids_leaves_those_that_have_another_cause():
    both = decide(decide(COUNTED, "void", 0), "void", 1, whole=True)
    assert decide(both, "unvoid", 0, whole=True) == Standing(voided=True, voided_for=(1,))
    assert decide(both, "unvoid", 1, whole=True) == Standing(disqualified=(0,))
    assert decide(decide(both, "void", 0, whole=True), "unvoid", 1, whole=True).voided
    assert decide(both, "unvoid") == COUNTED
    by_itself = decide(COUNTED, "void")
    assert decide(by_itself, "void", 0, whole=True) == by_itself
    assert decide(by_itself, "unvoid", 0, whole=True) == by_itself


def test_a_void_of_format_2_is_whole_and_can_be_undone_for_either_player():
    old = decode_standing(msgspec.msgpack.encode([True, False]))
    assert all(one.void for one in counted([FinalSeat(9, True, "tie")] * 2, old))
    assert decide(old, "unvoid", 1, whole=True) == COUNTED
