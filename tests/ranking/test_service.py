import msgspec
import pytest

from fivefold import declared
from fivefold.engine import reports, streams
from fivefold.engine.commit import Conflict
from fivefold.features.games import keys as game_keys
from fivefold.features.players.profiles import PROFILES
from fivefold.status.reading import read_status
from fivefold_ranking.projector import Projector
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.players import Visitor
from tests.support.processes import fivefold_json
from tests.support.waiting import until


def cards(dealer, player):
    return dealer.stats(player).games


def catch_up(dealer):
    dealer.run(reports.until_caught_up(dealer.store, ["ranking"]))


@pytest.mark.slow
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
    log = [*declared.logs_of(dealer.store, PROFILES)][partition]
    projector = Projector(dealer.store, PROFILES, log)
    entries = dealer.run(streams.read(dealer.store, log.stream, 0, 10))
    dealer.run(projector.handle(0, entries))
    with pytest.raises(Conflict, match="expected the checkpoint 0, found 2"):
        dealer.run(projector.handle(0, entries))
    assert cards(dealer, ann) == 1


def test_a_board_is_paged_and_centred_on_a_player(dealer, new_site):
    players = [dealer.player() for _ in range(12)]
    for total, player in enumerate(reversed(players), 10):
        dealer.play(player, totals=(total,))
    dealer.project()
    with Visitor(new_site("--redis-url", dealer.url, only=["gateway"]).url) as visitor:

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


def test_an_unknown_entry_stops_the_projections_before_it_and_they_say_so(redis_url, new_site):
    store, log = ("--redis-url", redis_url), game_keys.PARTITIONS[0].log
    with Dealer(redis_url, partitions=1) as dealer:
        ann = dealer.player()
        dealer.ask("XADD", log, "0-*", "e", b"\xc1 mere rubbish")
        game = dealer.play(ann).id
        newer = [game, 99, b"", 0, "general", [ann], False, [77, 0, b""]]
        dealer.ask("XADD", log, "0-*", "e", msgspec.msgpack.encode(newer))
        dealer.play(ann)
        ranking = new_site(*store, only=["ranking"])

        def stopped():
            found = dealer.run(read_status(dealer.store)).subscriptions
            return {one.name: one.lag for one in found if one.stopped}

        followers = sorted(declared.projections().keys() - {"ratings", "tournaments"})
        until(lambda: stopped() == dict.fromkeys([*followers, "rater"], 3))
        assert cards(dealer, ann) == 1
        assert "Entry 0-4 " in fivefold_json("status", *store)["warnings"][0]
        assert "Entry 0-4 " in fivefold_json("rebuild", "boards", *store, exits=2)["error"]
        errors = [line for line in ranking.log() if line["event"] == "a job has stopped"]
        assert sorted(line["job"] for line in errors if "/" not in line["job"]) == followers

        dealer.ask("XDEL", log, "0-4")
        ranking.settle()
        assert (cards(dealer, ann), stopped()) == (2, {})


def test_a_projection_that_is_held_up_holds_up_no_other(dealer, new_site):
    ann = dealer.player()
    site = new_site("--redis-url", dealer.url, only=["ranking"])
    dealer.ask("SET", PROFILES.pause, "held")
    dealer.play(ann, totals=(20,))
    until(lambda: dealer.board("general/all-time") == [(ann, 20)])

    def lags():
        found = dealer.run(read_status(dealer.store)).subscriptions
        return {one.name: one.lag for one in found if one.lag}

    until(lambda: lags() == {"profiles": 2})
    dealer.ask("DEL", PROFILES.pause)
    site.settle()
    assert cards(dealer, ann) == 1
