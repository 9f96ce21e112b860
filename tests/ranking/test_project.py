import pytest

from fivefold.api.views import Stats
from fivefold.features.boards.rows import read_page
from fivefold.features.changes import Changes
from fivefold.features.games.commands import Decline, Forfeit
from fivefold.features.players.profiles import PROFILES, most_played, read_rivals
from tests.support.games import Dealer

BOARD = "general/all-time"


def rivals(dealer, player):
    return dealer.run(read_rivals(dealer.store, player, "", 10))


def test_a_row_is_the_best_card_and_equal_scores_go_by_time_then_game(dealer):
    ann, late, early, one, two = (dealer.player() for _ in range(5))
    best = dealer.play(ann, totals=(25,), at="2026-01-02")
    dealer.play(ann, totals=(12,), at="2026-01-01")
    dealer.play(ann, totals=(25,), at="2026-01-03")
    dealer.play(late, totals=(20,), at="2026-01-05T00:00:00.001")
    dealer.play(early, totals=(20,), at="2026-01-05T00:00:00.000")
    together = {dealer.play(p, totals=(9,), at="2026-01-06").id: p for p in (one, two)}
    dealer.project()
    by_game = [(together[game], 9) for game in sorted(together)]
    assert dealer.board(BOARD) == [(ann, 25), (early, 20), (late, 20), *by_game]
    assert dealer.run(read_page(dealer.store, BOARD, 1)).rows[0].game == best.id
    assert dealer.stats(ann) == Stats(3, 25, 20.67, 0, 0, 0)
    assert dealer.board("yahtzee/all-time") == []


@pytest.mark.parametrize(
    ("zone", "last_moment", "first_moment", "months"),
    [
        ("UTC", "2026-12-31T23:59:59.999Z", "2027-01-01T00:00Z", ("2026-12", "2027-01")),
        ("UTC", "2028-02-29T23:59:59.999Z", "2028-03-01T00:00Z", ("2028-02", "2028-03")),
        # March begins in winter time there, and ends in summer time; October the other way.
        ("Europe/Sofia", "2026-03-31T20:59:59.999Z", "2026-03-31T21:00Z", ("2026-03", "2026-04")),
        ("Europe/Sofia", "2026-10-31T21:59:59.999Z", "2026-10-31T22:00Z", ("2026-10", "2026-11")),
    ],
)
def test_a_game_belongs_to_the_month_of_its_last_millisecond(
    redis_url, zone, last_moment, first_moment, months
):
    with Dealer(redis_url, time_zone=zone) as dealer:
        ann, bob = dealer.player(), dealer.player()
        dealer.now = "2026-01-15"
        for game, moment in ((dealer.start(ann), last_moment), (dealer.start(bob), first_moment)):
            dealer.now = moment
            dealer.finish(game, (20,))
        dealer.project()
        assert [dealer.board(f"general/{month}") for month in months] == [[(ann, 20)], [(bob, 20)]]
        assert dealer.board("general/2026-01") == []


def test_wins_ties_and_losses_are_counted_for_each_player_and_each_pair(dealer):
    ann, bob, cid = (dealer.player() for _ in range(3))
    dealer.play(ann, bob, totals=(20, 10))
    dealer.play(ann, bob, totals=(15, 15))
    dealer.play(ann, bob, cid, totals=(10, 12, 22))
    given_up = dealer.start(ann, bob)
    dealer.finish(given_up, turns=1)
    dealer.send(given_up, bob, Forfeit())
    dealer.send(dealer.start(bob, ann), ann, Decline())
    dealer.project()
    assert dealer.stats(ann) == Stats(3, 20, 15.0, 2, 1, 1)
    assert dealer.stats(bob) == Stats(3, 15, 12.33, 0, 1, 3)
    assert rivals(dealer, ann) == {bob: [2, 1, 0], cid: [0, 0, 1]}
    assert rivals(dealer, cid) == {ann: [1, 0, 0], bob: [1, 0, 0]}


def test_practice_games_bots_and_unfinished_cards_are_on_no_board(dealer):
    ann, bob, bot = dealer.player(), dealer.player(), dealer.player("A bot", id="bot-casual")
    dealer.play(ann, bob, totals=(26, 25), practice=True)
    dealer.play(ann, bot, totals=(10, 24))
    given_up = dealer.start(bob)
    dealer.finish(given_up, turns=13)
    dealer.send(given_up, bob, Forfeit())
    dealer.project()
    assert dealer.board(BOARD) == [(ann, 10)]
    assert dealer.stats(ann) == Stats(1, 10, 10.0, 0, 0, 1)
    assert dealer.stats(bob) == Stats(0, None, None, 0, 0, 0)


def test_a_full_card_counts_though_the_opponent_then_gives_up(dealer):
    ann, bob = dealer.player(), dealer.player()
    game = dealer.start(ann, bob)
    dealer.finish(game, (18, 22), turns=27)
    dealer.send(game, bob, Forfeit())
    dealer.project()
    assert dealer.board(BOARD) == [(ann, 18)]
    assert dealer.stats(ann).wins == 1


def test_rivals_are_sorted_across_all_of_them(dealer):
    names = [f"{number:013}" for number in range(1200)]
    changes = Changes(dealer.live(PROFILES), "UTC")
    for rival in (*names, names[-1], names[-1], names[1100], names[0]):
        changes.count_against("ann", rival, "win", 1)
    for rival in names[0], names[1]:
        changes.count_against("ann", rival, "win", -1)
    dealer.run(changes.write(dealer.store, "0", 0, 0))
    first, cursor = dealer.run(most_played(dealer.store, "ann", "", 3))
    rest, end = dealer.run(most_played(dealer.store, "ann", cursor, 2000))
    assert first == {names[-1]: [3, 0, 0], names[1100]: [2, 0, 0], names[0]: [1, 0, 0]}
    assert (list(rest), end) == (names[2:1100] + names[1101:-1], None)
