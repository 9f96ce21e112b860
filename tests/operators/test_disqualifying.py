"""Removing a cheat leaves those who met them with what they earned."""

import csv
import io
import json
from contextlib import closing

import pytest

from fivefold.features.moderation import record
from fivefold_delivery.events import message_for
from tests.support.operators import Operator
from tests.support.players import Visitor, refused
from tests.support.processes import fivefold_json

WHY = ("--reason", "Picked dice")
FEBRUARY = "2020-02-10T12:00:00Z"


def disqualified(game):
    return [seat.get("disqualified", False) for seat in game["seats"]]


def test_opponents_keep_cards_wins_and_the_title_and_are_never_named(dealer, redis_url, new_site):
    cheat, elena, bob = (dealer.player(name) for name in ("Cheat", "Elena", "Bob"))
    lost = dealer.play(cheat, elena, totals=[26, 24], at=FEBRUARY).id
    won = dealer.play(cheat, elena, totals=[19, 22], at=FEBRUARY).id
    dealer.play(bob, totals=[20], at=FEBRUARY)
    site = new_site("--redis-url", redis_url)
    with Visitor(site.url) as visitor:

        def seen():
            site.settle()
            [month] = visitor.read("/v1/champions/general")["items"]
            stats = {one: dealer.stats(one) for one in (cheat, elena)}
            wins = visitor.read("/v1/boards/wins/all-time")["items"]
            return {
                "champion": month["champion"]["player"]["id"],
                "board": dealer.board("general/all-time"),
                "stats": {who: (one.games, one.wins, one.losses) for who, one in stats.items()},
                "wins": {row["player"]["id"]: row["score"] for row in wins},
            }

        def named():
            [month] = visitor.read("/v1/champions/general")["items"]
            return {one["player"]["id"] for one in month["amendments"]} - {""}

        before = seen()
        assert set(site.json("player", "void-games", "Cheat", *WHY)["games"]) == {lost, won}
        assert site.json("player", "void-games", "Cheat", *WHY)["games"] == []
        after = seen()
        assert (after["champion"], after["board"]) == (elena, [(elena, 24), (bob, 20)])
        assert after["stats"] == {cheat: (0, 0, 0), elena: (2, 1, 0)}
        assert (before["wins"], after["wins"]) == ({cheat: 1, elena: 1}, {elena: 1})
        game = visitor.read(f"/v1/games/{lost}")
        assert (disqualified(game), "voided" in game) == ([True, False], False)
        assert named() == {cheat}
        assert site.json("audit")["ok"]
        assert site.json("player", "unvoid-games", "Elena", *WHY)["games"] == []

        site.json("player", "void-games", "Cheat", "--whole", *WHY)
        assert seen()["board"] == [(bob, 20)]
        assert named() == {cheat}
        assert site.json("player", "unvoid-games", "Elena", *WHY)["games"] == []
        assert len(site.json("player", "unvoid-games", "Cheat", *WHY)["games"]) == 2
        assert seen() == before
        assert site.json("audit")["ok"]


def test_a_month_that_closes_after_a_disqualification_audits_clean(dealer, redis_url, new_site):
    cheat, elena = dealer.player(), dealer.player()
    game = dealer.play(cheat, elena, totals=[26, 24], at=FEBRUARY).id
    fivefold_json("void", game, "--player", cheat, *WHY, "--redis-url", redis_url)
    site = new_site("--redis-url", redis_url)
    site.settle()
    with Visitor(site.url) as visitor:
        [month] = visitor.read("/v1/champions/general")["items"]
    assert [row["player"]["id"] for row in month["rows"]] == [elena]
    assert site.json("audit")["ok"]


def test_the_routes_disqualify_one_seat_and_tell_webhooks_which(dealer, redis_url, new_site):
    cheat, elena, other = dealer.player(), dealer.player(), dealer.player()
    game, solo = dealer.play(cheat, elena).id, dealer.play(cheat).id
    site = new_site("--redis-url", redis_url)
    site.settle()
    with closing(Operator(site.url, site.store)) as admin:
        for nobody in (other, "", " "):
            answer = admin.try_to("void", "games", game, player=nobody)
            assert (refused(answer)[1], "no seat" in answer.text) == ("invalid_request", True)
        shown = admin.do("void", "games", game, player=f" {cheat.upper()} ")
        assert (disqualified(shown), "voided" in shown) == ([True, False], False)
        found = admin.get("/v1/admin/games", params={"status": "voided", "format": "csv"})
        assert [row["disqualified"] for row in csv.DictReader(io.StringIO(found.text))] == [cheat]
        assert disqualified(admin.do("unvoid", "games", game, player=elena)) == [True, False]
        assert admin.do("void-games", "players", cheat)["games"] == [solo]
        assert admin.read(f"/v1/games/{solo}")["voided"]
        assert disqualified(admin.do("unvoid", "games", game, player=cheat)) == [False, False]
        assert admin.do("unvoid-games", "players", cheat)["games"] == [solo]

    async def told():
        actions = record.walk(dealer.store, 0, await record.end(dealer.store))
        return [json.loads(message_for(one).body) async for _, one in actions if one.target == game]

    assert [
        (one["type"], one["data"]["voided"], one["data"]["disqualified"])
        for one in dealer.run(told())
    ] == [("GameVoided", False, [cheat]), ("GameUnvoided", False, [])]


@pytest.mark.slow
def test_each_seat_comes_back_from_a_backup_and_from_a_newer_record(dealer, operator, tmp_path):
    ann, bob, cat = (dealer.player(name) for name in ("Ann", "Bob", "Cat"))
    table, duel = dealer.play(ann, bob, cat).id, dealer.play(ann, cat).id
    dealer.project()
    assert "now counts for all but Ann" in operator.text("void", table, "--player", " ann ", *WHY)
    operator("backup", tmp_path / "old")
    operator("void", table, "--player", "Bob", *WHY)
    operator("player", "void-games", "Cat", "--whole", *WHY)
    operator("unvoid", table, "--player", "Ann", *WHY)
    (tmp_path / "new").write_text(operator.text("actions", "--all", "--json"))

    def copy(*words):
        return fivefold_json(*words, "--data", tmp_path / "copy")

    copy("restore", tmp_path / "old")
    assert disqualified(copy("history", table)["game"]) == [True, False, False]
    assert len(copy("reapply", tmp_path / "new")["reapplied"]) == 2
    assert set(copy("player", "unvoid-games", "Cat", *WHY)["games"]) == {table, duel}
    game = copy("history", table)["game"]
    assert (disqualified(game), "voided" in game) == ([False, True, False], False)
