"""Ratings after voids, and who is on their board, on a real store."""

from random import Random

import pytest
from msgspec.structs import replace

from fivefold.engine import streams
from fivefold.features.boards.rows import TOP, ScoreRow, read_rows
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Act
from fivefold.features.ratings import entries, history, rater
from fivefold.features.ratings.audit import check_ratings
from fivefold.features.ratings.entries import UNRATED
from fivefold.migrations.ratings import count_opponents
from tests.ops import snapshots
from tests.support.games import Dealer

ACT = Act("Mira", "command", "A test")
WIN = [20, 10]


@pytest.fixture
def dealer(redis_url, tmp_path):
    with Dealer(redis_url, partitions=2, archive_url=f"sqlite:{tmp_path / 'archive'}") as opened:
        yield opened


def rate(dealer):
    dealer.project("ratings")
    while dealer.run(rater.step(dealer.store)):
        dealer.project("ratings")


def stream(dealer):
    page = dealer.run(streams.read(dealer.store, history.PARTITION.log, 0, 10_000))
    return [entries.decode(fields[1]) for _, fields in page]


def correct(dealer, kind, game, player=None):
    dealer.run(standings.change(dealer.store, ACT, kind, game, player))


def on_board(dealer):
    board = history.board_of("general")
    page = dealer.run(read_rows(dealer.store, history.RATINGS, ScoreRow, board, 100, TOP))
    return {row.player for row in page.rows}


def replayed(player, played, disqualified):
    """The player's games that remain, one after another, against the recorded opponents."""
    rating = UNRATED
    for entry in played:
        duel, out = entry.duel, disqualified[entry.duel.game]
        if player in duel.players and player not in out:
            seat = duel.players.index(player)
            if not (out and duel.scores[seat] == 0):
                before = [rating if one == seat else entry.before[one] for one in (0, 1)]
                rating = entries.played(duel, tuple(before)).after[seat]
    return rating


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3))])
def test_after_any_voids_a_rating_is_a_plain_replay_of_the_remaining_games(dealer, seed):
    chance, seated, disqualified = Random(seed), {}, {}
    players = [dealer.player(f"Player {number}") for number in range(4)]
    for step in range(70):
        if step < 5 or chance.random() < 0.3:
            pair, totals = chance.sample(players, 2), chance.choice([WIN, WIN[::-1], [15, 15]])
            at = f"2199-01-{step // 3 + 1:02}T12:{step % 3:02}:00Z"
            game = dealer.play(*pair, totals=totals, at=at).id
            seated[game], disqualified[game] = pair, set()
        else:
            game = chance.choice(list(seated))
            player = chance.choice(seated[game])
            is_out = player in disqualified[game]
            correct(dealer, "unvoid" if is_out else "void", game, player)
            disqualified[game] ^= {player}
        if step == 35:
            dealer.archive()
        if step % 7 == 6:
            rate(dealer)
            played = [entry for entry in stream(dealer) if entry.kind == "played"]
            found = dealer.run(history.read_ratings(dealer.store, players, "general"))
            assert found == [replayed(player, played, disqualified) for player in players], step
    moved = {(entry.kind, len(entry.moved_seats)) for entry in stream(dealer)}
    assert moved >= {("undone", 1), ("undone", 2), ("restored", 1)}
    assert dealer.run(check_ratings(dealer.store)).kept == []


def test_the_audit_finds_a_correction_that_is_no_replay(dealer):
    ann, bob = dealer.player("Ann"), dealer.player("Bob")
    first, _ = (dealer.play(ann, bob, totals=totals).id for totals in (WIN, WIN[::-1]))
    correct(dealer, "void", first)
    rate(dealer)
    played, second, undone = stream(dealer)
    refund = entries.refunded(played, "undone", undone.at, undone.before)
    for last, faults in ((refund, 0), (replace(refund, seats=(0, 1)), 1)):
        dealer.ask("DEL", history.PARTITION.log)
        for number, entry in enumerate((played, second, last), 1):
            dealer.ask("XADD", history.PARTITION.log, f"0-{number}", "e", streams.encode(entry))
        assert dealer.run(check_ratings(dealer.store)).count == faults


def test_the_board_takes_ten_games_against_five_opponents(dealer):
    ann, *rivals = (dealer.player(f"Player {number}") for number in range(6))

    def is_listed():
        rate(dealer)
        [ratings] = dealer.run(history.read_views(dealer.store, [ann]))
        assert ratings["general"].provisional == (ann not in on_board(dealer))
        return ann in on_board(dealer)

    for number in range(10):
        dealer.play(ann, rivals[number % 4], totals=WIN)
    assert not is_listed()
    fifth = dealer.play(ann, rivals[4], totals=WIN).id
    assert is_listed()
    correct(dealer, "void", fifth, rivals[4])
    assert is_listed()
    correct(dealer, "void", fifth, ann)
    assert not is_listed()

    async def migrate():
        return [count async for count in count_opponents(dealer.store)]

    # Format 2 had no counts, and listed Ann.
    expected, live = snapshots.stored(dealer), dealer.live(history.RATINGS)
    for player in (ann, *rivals):
        dealer.ask("DEL", live.key("opponents", history.history_of(player, "general")))
    row, board = str(ScoreRow(1900, 0, "", ann)), history.board_of("general")
    dealer.ask("ZADD", live.key("board", board), 0, row)
    dealer.ask("HSET", live.key("best", board), ann, row)
    dealer.run(migrate())
    assert snapshots.stored(dealer) == expected
