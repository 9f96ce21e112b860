"""The rating stream, on real stores and services."""

from itertools import pairwise

import pytest
from msgspec.structs import replace

from fivefold import declared
from fivefold.engine import reports, streams
from fivefold.features.games.commands import Accept, Forfeit
from fivefold.features.ratings import entries, history
from fivefold.status.reading import read_status
from tests.support.games import Dealer
from tests.support.players import Visitor
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer


@pytest.fixture
def dealer(redis_url, tmp_path):
    with Dealer(redis_url, archive_url=f"sqlite:{tmp_path / 'archive'}") as opened:
        yield opened


def changes(dealer, player):
    return dealer.run(history.read_changes(dealer.store, player, "general", None, 1000))[::-1]


def lags(status):
    return {one.name: one.lag for one in status.subscriptions}


def flags(dealer):
    return "--redis-url", dealer.url, "--archive-url", dealer.store.archive.url


def test_only_duels_between_people_with_a_throw_are_rated_in_the_order_of_their_ends(dealer):
    ann, bob, cid = (dealer.player() for _ in range(3))
    dealer.play(ann)
    dealer.play(ann, bob, cid)
    dealer.play(ann, bob, practice=True)
    dealer.play(ann, dealer.player("Casual bot", id="bot-casual"))
    unthrown = dealer.start(ann, bob)
    dealer.send(unthrown, bob, Accept())
    dealer.send(unthrown, bob, Forfeit())
    rivals = [dealer.player() for _ in range(8)]
    games = [dealer.play(ann, rival).id for rival in rivals]
    dealer.project()
    assert [one.game for one in changes(dealer, ann)] == games


def test_status_shows_a_duel_that_is_on_the_boards_but_not_yet_rated(dealer):
    dealer.play(dealer.player(), dealer.player())
    for name in declared.projections().keys() - {"ratings"}:
        dealer.project(name)
    status = dealer.run(read_status(dealer.store))
    assert not any(one.lag for one in status.partitions)
    assert lags(status)["rater"] == sum(one.log_length for one in status.partitions) > 0
    dealer.project()
    after = lags(dealer.run(read_status(dealer.store)))
    assert (after["rater"], after["ratings"]) == (0, 0)


def test_each_history_is_one_chain_through_rebuild_archive_and_restore(dealer, tmp_path, new_site):
    site = new_site(*flags(dealer))
    new_site(*flags(dealer), only=["ranking"])

    def settle():
        dealer.run(reports.until_caught_up(dealer.store, ["game", "ranking"]))

    # A pair's ids choose its partition.
    players = [dealer.player(id=letter * 13) for letter in "klmnop"]
    games = [dealer.play(one, other).id for one in players for other in players if one != other]
    assert len({game[:2] for game in games}) == dealer.store.partitions
    settle()
    assert all(len(changes(dealer, one)) == 10 for one in players)
    with Visitor(site.url) as visitor:
        rated = visitor.read(f"/v1/players/{players[0]}")["ratings"]["general"]
        rows = visitor.read("/v1/ratings/general")["items"]
        assert (rated["games"], rated["provisional"], len(rows)) == (10, False, 6)
        assert [row["rating"] for row in rows] == sorted((r["rating"] for r in rows), reverse=True)

        fivefold_json("void", games[0], "--reason", "A test", *flags(dealer))
        settle()
        assert visitor.read("/v1/ratings/general")["total"] == 4
        undone, *_ = visitor.read(f"/v1/players/{players[0]}/ratings/general")["items"]
        assert (undone["game"], undone["kind"]) == (games[0], "undone")
        fivefold_json("unvoid", games[0], "--reason", "A test", *flags(dealer))
        settle()
        assert visitor.read("/v1/ratings/general")["total"] == 6
        assert visitor.read(f"/v1/players/{players[0]}")["ratings"]["general"] == rated

    chains = [changes(dealer, one) for one in players]
    assert all(a.after == b.before for chain in chains for a, b in pairwise(chain))
    assert {chain[0].before for chain in chains} == {1500}
    dealer.archive()
    dealer.project("ratings")
    assert [changes(dealer, one) for one in players] == chains
    assert fivefold_json("audit", *flags(dealer))["ok"]

    fivefold_json("backup", tmp_path / "backup", *flags(dealer))
    with RedisServer(tmp_path / "other") as other:
        fivefold_json("restore", tmp_path / "backup", "--redis-url", other.url)
        with Dealer(other.url) as restored:
            restored.project()
            assert [changes(restored, one) for one in players] == chains


def test_the_audit_finds_a_changed_rating(dealer):
    ann, bob = dealer.player(), dealer.player()
    game = dealer.play(ann, bob).id
    dealer.project()
    key = dealer.live(history.RATINGS).key("rating", "general")
    dealer.ask("HSET", key, ann, "[2000,50,0.06,1,0]")
    [finding] = fivefold_json("audit", *flags(dealer), exits=1)["findings"]
    assert finding["check"] == "rating"

    [(_, [_, stored])] = dealer.ask("XRANGE", history.PARTITION.log, "-", "+")
    entry = entries.decode(stored)
    forged = replace(entry, after=(replace(entry.after[0], rating=2000), entry.after[1]))
    dealer.ask("DEL", history.PARTITION.log)
    dealer.ask("XADD", history.PARTITION.log, "0-1", "e", streams.encode(forged))
    dealer.project()
    [finding] = fivefold_json("audit", *flags(dealer), exits=1)["findings"]
    assert (finding["check"], finding["game"]) == ("rating", game)
