import pytest

from fivefold.eventstore import projections, streams
from fivefold.eventstore.commit import Conflict
from fivefold.games import keys as game_keys
from fivefold.status import read_status
from fivefold_ranking.projector import apply
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.players import Visitor
from tests.support.waiting import until


def catch_up(dealer):
    def lag():
        return sum(one.lag for one in dealer.run(read_status(dealer.store)).partitions)

    until(lambda: lag() == 0, 90, "the ranking service to catch up")


def cards(dealer, player):
    return dealer.run(dealer.standings.stats([player]))[0]["general"].games


def test_games_finished_while_it_was_down_count_once_and_in_their_own_month(redis_url, run):
    with Dealer(redis_url, time_zone="Europe/Sofia") as dealer:
        ann, bob = dealer.player(), dealer.player()
        ranking = run("ranking", "--redis-url", redis_url)
        dealer.play(ann, totals=(10,), at="2026-03-01")
        catch_up(dealer)
        ranking.kill()
        dealer.play(ann, totals=(20,), at="2026-03-31T23:59:59.999+03:00")
        dealer.play(ann, bob, totals=(15, 12), at="2026-04-01T00:00:00.000+03:00")
        assert cards(dealer, ann) == 1

        ranking.start()
        run("ranking", "--redis-url", redis_url)
        catch_up(dealer)
        assert (cards(dealer, ann), cards(dealer, bob)) == (3, 1)
        assert dealer.board("general/2026-03") == [(ann, 20)]
        assert dealer.board("general/2026-04") == [(ann, 15), (bob, 12)]
        live = snapshots.stored(dealer)
        dealer.project()
        assert snapshots.stored(dealer) == live

        dealer.play(bob)
        catch_up(dealer)
        assert cards(dealer, bob) == 2


def test_a_batch_that_is_sent_again_is_refused(dealer):
    ann = dealer.player()
    partition = int(dealer.play(ann).id[:2], 16)
    live = dealer.run(projections.live_generation(dealer.store))
    entries = dealer.run(streams.read(dealer.store, game_keys.PARTITIONS[partition].log, 0, 10))
    dealer.run(apply(dealer.store, live, str(partition), 0, entries))
    with pytest.raises(Conflict, match="expected the checkpoint 0, found 2"):
        dealer.run(apply(dealer.store, live, str(partition), 0, entries))
    assert cards(dealer, ann) == 1


def test_a_board_is_paged_and_centred_on_a_player(dealer, run):
    players = [dealer.player() for _ in range(12)]
    for total, player in enumerate(reversed(players), 10):
        dealer.play(player, totals=(total,))
    dealer.project()
    with Visitor(run("gateway", "--redis-url", dealer.url).url) as visitor:

        def read(**query):
            return visitor.read("/v1/rankings/general/all-time", limit=5, **query)

        pages = [read()]
        while cursor := pages[-1]["next"]:
            pages.append(read(cursor=cursor))
        rows = [(row["rank"], row["player"]["id"]) for page in pages for row in page["items"]]
        assert rows == list(enumerate(players, 1))
        assert [(len(page["items"]), page["total"]) for page in pages] == [
            (5, 12),
            (5, 12),
            (2, 12),
        ]
        for around, first in ((players[6], 5), (players[1], 1), (players[11], 8), ("nobody", 1)):
            ranks = [row["rank"] for row in read(around=around)["items"]]
            assert ranks == list(range(first, first + 5))
