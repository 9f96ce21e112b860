from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from fivefold import ids
from fivefold.features.boards.rows import BOARDS, BoardRow
from fivefold.features.games import keys as game_keys
from fivefold.features.games.commands import Decline, Roll
from fivefold_ops.audit.report import dice_report
from tests.ops.tampering import edit, events_of, log_of, remove_without_trace, rewrite
from tests.support.tables import share_tables, solver_for


@pytest.fixture
def club(dealer):
    """In `solo`, version 2 is a throw, 3 a hold, 4 a throw and 5 a score."""
    ann, bob = dealer.player("Ann"), dealer.player("Bob")
    solo = dealer.play(ann, at="2026-01-10").id
    duel = dealer.play(ann, bob, at="2026-02-10").id
    paused = dealer.start(bob, ann)
    dealer.finish(paused, turns=1)
    dealer.send(paused, ann, Roll())
    dealer.send(dealer.start(ann, bob), bob, Decline())
    dealer.project()
    live = dealer.live(BOARDS)
    return SimpleNamespace(ann=ann, bob=bob, solo=solo, duel=duel, paused=paused, live=live)


def home(game):
    return game_keys.PARTITIONS[ids.partition_of(game)]


def a_die(dealer, club):
    first, *others = events_of(dealer, club.solo)[1].dice
    edit(dealer, club.solo, 2, dice=(first % 6 + 1, *others))
    return club.solo, 2, "dice"


def a_score(dealer, club):
    edit(dealer, club.solo, 5, points=99)
    return club.solo, 5, "points"


def a_time(dealer, club):
    """Every move stays legal, so only the digest shows it."""
    events = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), [replace(one, at=one.at - 1) for one in events])
    return club.solo, len(events), "digest"


def a_winner(dealer, club):
    events = events_of(dealer, club.duel)
    seats = tuple(replace(seat, result="win") for seat in events[-1].seats)
    edit(dealer, club.duel, len(events), seats=seats)
    return club.duel, len(events), "seats"


def an_event_deleted(dealer, club):
    dealer.ask("XDEL", game_keys.stream(club.solo), "0-3")
    return club.solo, 3, "event"


def an_event_removed_and_the_gap_closed(dealer, club):
    events = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), events[:1] + events[2:])
    return club.solo, 2, "move"


def the_last_throw_of_an_open_game_deleted(dealer, club):
    last = len(events_of(dealer, club.paused))
    dealer.ask("XDEL", game_keys.stream(club.paused), f"0-{last}")
    return club.paused, last, "event"


def an_event_added(dealer, club):
    events = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), [*events, events[4]])
    return club.solo, len(events) + 1, "move"


def events_reordered(dealer, club):
    first, throw, hold, *rest = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), [first, hold, throw, *rest])
    return club.solo, 2, "move"


def an_event_garbled(dealer, club):
    events = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), [*events[:6], b"\xc1", *events[7:]])
    return club.solo, 7, "event"


def a_game_cut_short(dealer, club):
    events = events_of(dealer, club.solo)
    rewrite(dealer, game_keys.stream(club.solo), events[:9])
    return club.solo, 1, "seed"


def a_game_removed(dealer, club):
    dealer.ask("DEL", game_keys.stream(club.solo))
    return club.solo, 1, "event"


def a_game_replaced_by_a_string(dealer, club):
    dealer.ask("SET", game_keys.stream(club.paused), "gone")
    return club.paused, 1, "event"


def a_game_removed_from_the_log(dealer, club):
    key, entries = log_of(dealer, club.solo)
    rewrite(dealer, key, [entry for entry in entries if entry.game != club.solo])
    dealer.project()
    return club.solo, 1, "log"


def a_finish_removed_from_the_log(dealer, club):
    key, entries = log_of(dealer, club.solo)
    rewrite(dealer, key, [one for one in entries if one.game != club.solo or one.version == 1])
    dealer.project()
    return club.solo, len(events_of(dealer, club.solo)), "log"


def a_game_logged_twice(dealer, club):
    key, entries = log_of(dealer, club.solo)
    rewrite(dealer, key, entries + [entry for entry in entries if entry.game == club.solo])
    dealer.project()
    return club.solo, None, "log"


def a_total_in_the_log(dealer, club):
    key, entries = log_of(dealer, club.solo)
    finish = events_of(dealer, club.solo)[-1]
    better = replace(finish, seats=(replace(finish.seats[0], total=999),))
    rewrite(dealer, key, [replace(e, event=better) if e.event == finish else e for e in entries])
    dealer.project()
    return club.solo, len(events_of(dealer, club.solo)), "log"


def a_game_and_its_log_entries_deleted(dealer, club):
    dealer.ask("XDEL", home(club.solo).log, "0-1", "0-2")
    dealer.ask("DEL", game_keys.stream(club.solo))
    return club.solo, None, "board"


def an_entry_slipped_into_the_log(dealer, club):
    dealer.ask("XADD", home(club.solo).log, "*", "e", "x")
    return None, None, "keys"


def a_live_seed(dealer, club):
    dealer.ask("HSET", home(club.paused).seeds, club.paused, bytes(32))
    return club.paused, 1, "seed"


def a_challenge_count(dealer, club):
    dealer.ask("DEL", home(club.paused).challenges)
    return None, None, "challenges"


def a_board_row_added(dealer, club):
    row = BoardRow(999, 0, club.duel, club.bob)
    dealer.ask("ZADD", club.live.key("board", "general/all-time"), 0, str(row))
    return club.duel, None, "board"


def a_board_removed(dealer, club):
    dealer.ask("DEL", club.live.key("board", "general/all-time"))
    return club.duel, None, "board"


def a_board_row_moved_up(dealer, club):
    key = club.live.key("board", "general/all-time")
    [last] = dealer.ask("ZRANGE", key, -1, -1)
    dealer.ask("ZADD", key, -1, last)
    return BoardRow.read(last).game, None, "board"


def a_profile(dealer, club):
    dealer.ask("HINCRBY", club.live.key("stats", club.bob), "yahtzee:win", 3)
    return None, None, "profile"


@pytest.mark.parametrize(
    "tamper",
    [
        *(a_die, a_score, a_time, a_winner, an_event_deleted, an_event_removed_and_the_gap_closed),
        *(the_last_throw_of_an_open_game_deleted, an_event_added, events_reordered),
        *(an_event_garbled, a_game_cut_short, a_game_removed, a_game_replaced_by_a_string),
        *(a_game_removed_from_the_log, a_finish_removed_from_the_log, a_game_logged_twice),
        *(a_total_in_the_log, a_game_and_its_log_entries_deleted, an_entry_slipped_into_the_log),
        *(a_live_seed, a_challenge_count, a_board_row_added, a_board_removed),
        *(a_board_row_moved_up, a_profile),
    ],
)
def test_tampering_is_named(dealer, club, operator, tamper):
    place = tamper(dealer, club)
    findings = operator("audit", exits=1)["findings"]
    assert place in [(one["game"], one["version"], one["check"]) for one in findings]
    assert {one["game"] for one in findings if one["check"] != "board"} <= {place[0], None}
    assert all(one["expected"] != one["found"] for one in findings)


def test_an_untouched_store_is_clean_and_every_die_is_counted(dealer, club, operator):
    report = operator("audit")
    assert (report["ok"], report["games"], report["findings"]) == (True, 4, [])
    # 14 + 28 + 1 turns of five dice and then three, and one first throw.
    assert report["dice"]["thrown"] == sum(report["dice"]["faces"]) == 43 * 8 + 5


@pytest.mark.slow
def test_several_processes_find_the_same_and_say_it_in_words(dealer, club, operator):
    points = events_of(dealer, club.solo)[4].points
    a_score(dealer, club)
    a_profile(dealer, club)
    text = operator.text("audit", "--jobs", 2, exits=1)
    assert f"game {club.solo}, version 5: points: expected {points}, found 99" in text
    assert f"in stats:{club.bob} no such entry, found yahtzee:win = 3" in text
    assert text.endswith("Found 2 faults.\n")


def test_projections_that_lag_are_no_fault(dealer, club, operator):
    dealer.play(club.ann)
    assert operator("audit")["projection_lag"] == 2


def test_filters_choose_games(dealer, club, operator):
    a_die(dealer, club)
    assert operator("audit", "--player", " BOB ")["games"] == 3
    assert operator("audit", "--since", "2026-02-10", "--until", "2026-02-11")["games"] == 1
    assert operator("audit", "--until", "2026-02-10T02:00+02:00", exits=1)["games"] == 1
    a_game_removed(dealer, club)
    named = operator("audit", "--game", club.solo.upper(), "--game", club.duel, exits=1)
    assert (named["games"], named["faults"]) == (2, 1)
    remove_without_trace(dealer, club.solo)
    assert "no game" in operator("audit", "--game", club.solo, exits=2)["error"]


@pytest.mark.parametrize(
    ("faces", "chi_square", "p_value"),
    [([10] * 6, 0, 1), ([5, 8, 9, 8, 10, 20], 13.4, 0.0199), ([15, 15, 10, 10, 5, 5], 10, 0.0752)],
)
def test_the_chi_square_test_gives_the_tabled_values(faces, chi_square, p_value):
    dice = dice_report(Counter(dict(enumerate(faces, 1))))
    assert (round(dice.chi_square, 4), round(dice.p_value, 4)) == (chi_square, p_value)


@pytest.mark.slow
def test_fair_play_lists_a_player_who_knows_the_seeds_but_finds_no_fault(
    dealer, operator, tmp_path
):
    solver_for("general")
    cheat, honest, learner = dealer.player("Cheat"), dealer.player(), dealer.player()
    bot = dealer.player("A bot", id="bot-perfect")
    for player, terms in ((cheat, {}), (cheat, {}), (bot, {}), (learner, {"practice": True})):
        dealer.cheat(dealer.start(player, **terms))
    dealer.play(honest)
    data = share_tables(tmp_path / "data")
    report = operator("audit", "--fair-play", "--jobs", 2, "--data", data)["fair_play"]
    [lead] = report["players"]
    assert (lead["name"], lead["reasons"], lead["games"]) == ("Cheat", ["luck"], 2)
    assert report["weighed"] == 2
    text = operator.text("audit", "--fair-play", "--player", honest, "--data", data)
    assert "0 of 1 player beyond belief" in text
    assert honest in text
