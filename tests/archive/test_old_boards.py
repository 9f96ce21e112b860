"""Packed boards, in an archive that goes down and in one that a restore fills."""

import pytest

from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Act
from tests.ops import snapshots
from tests.support.games import Dealer
from tests.support.players import Visitor, refused
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer

MONTH = "/v1/rankings/general/2020-01"


@pytest.mark.slow
def test_titles_outlast_the_archive_and_a_restore_gives_the_same_boards(
    redis_url, database, new_site, tmp_path
):
    store = ("--redis-url", redis_url, "--archive-url", database.url)
    with Dealer(redis_url, archive_url=database.url) as dealer:
        ann, bob = dealer.player("Ann"), dealer.player("Bob")
        best, *_ = (
            dealer.play(player, totals=[total], at="2020-01-10").id
            for player, total in ((ann, 26), (ann, 12), (bob, 20))
        )
        site = new_site(*store)
        site.settle()
        dealer.run(standings.change(dealer.store, Act("tester", "command", "Test"), "void", best))
        site.advance(minutes=2)
        assert database.sql("SELECT board FROM packed_boards") == [("general/2020-01",)]
        with Visitor(site.url) as visitor, database.down():
            assert refused(visitor.get(MONTH)) == (503, "unavailable")
            assert visitor.read("/v1/rankings/general/all-time")["total"] == 2
            assert visitor.read(f"/v1/players/{bob}")["titles"][0]["period"] == "2020-01"
        before = snapshots.stored(dealer)["board:general/2020-01"]
    fivefold_json("backup", tmp_path / "backup", *store)

    empty = database.empty_one()
    with RedisServer(tmp_path / "new") as server:
        restored = ("--redis-url", server.url, "--archive-url", empty.url)
        fivefold_json("restore", tmp_path / "backup", *restored)
        assert empty.sql("SELECT board FROM packed_boards") == [("general/2020-01",)]
        with Dealer(server.url, archive_url=empty.url) as dealer:
            assert snapshots.stored(dealer)["board:general/2020-01"] == before
            assert dealer.board("general/2020-01") == [(bob, 20), (ann, 12)]
        assert fivefold_json("audit", *restored)["ok"]
