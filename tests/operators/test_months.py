"""Closed months, and what amends them."""

from random import Random

import pytest

from fivefold import ids, times
from fivefold.engine.commit import Conflict
from fivefold.features.boards.rows import BoardRow
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.months import close_due
from tests.support.players import Visitor


def closings(dealer):
    page = dealer.run(record.read_page(dealer.store, "", 100))
    return [one.target for one in reversed(page.items) if one.type == "close_month"]


def test_a_month_closes_once_and_only_when_the_boards_have_all_of_it(dealer):
    ann = dealer.player("Ann")
    dealer.play(ann, at="2020-01-31T23:00:00Z")
    dealer.play(ann)
    dealer.project()
    dealer.play(ann, at="2020-01-31T23:59:59Z")
    with pytest.raises(Conflict, match="2020-01"):
        dealer.run(close_due(dealer.store))
    assert closings(dealer) == []
    for _ in range(2):
        dealer.project()
        dealer.run(close_due(dealer.store))
    assert closings(dealer) == ["2020-01"]


def test_later_changes_show_as_amendments(dealer, operator, redis_url, new_site):
    ann, bob, cat = (dealer.player(name) for name in ("Ann", "Bob", "Cat"))
    best, _, _, lesser, _ = (
        dealer.play(player, totals=[total], at="2020-02-10T12:00:00Z").id
        for player, total in ((ann, 25), (ann, 18), (bob, 20), (bob, 19), (cat, 26))
    )
    dealer.play(ann, totals=[20], at="2020-01-10T12:00:00Z")
    operator("player", "ban", "Cat", env={"FIVEFOLD_UNTIL": "2020-01-01"})
    site = new_site("--redis-url", redis_url)
    with Visitor(site.url) as visitor:

        def february():
            month = visitor.read("/v1/champions/General", limit=1)["items"][0]
            rows = [(row["player"]["name"], row["score"]) for row in month["rows"]]
            amended = [(one["type"], one["player"]["id"]) for one in month["amendments"]]
            return month["champion"]["player"]["id"], rows, amended

        def titles(player):
            return [one["period"] for one in visitor.read(f"/v1/players/{player}")["titles"]]

        site.settle()
        assert closings(dealer) == ["2020-01", "2020-02"]
        rows = [("Ann", 25), ("Bob", 20)]
        assert february() == (ann, rows, [])
        assert titles(ann) == ["2020-02", "2020-01"]

        operator("void", lesser, "--reason", "It was on no board")
        operator("void", best, "--reason", "Picked dice")
        site.settle()
        assert february() == (bob, rows, [("void", ann)])
        assert (titles(ann), titles(bob)) == (["2020-01"], ["2020-02"])
        operator("player", "unban", "Cat")
        operator("player", "erase", "Bob", "--yes")
        rows[1] = ("Deleted player", 20)
        site.settle()
        assert february() == (cat, rows, [("void", ann), ("unban", cat), ("erase", bob)])
    assert operator("audit")["ok"]


def champions(site):
    with Visitor(site.url) as visitor:
        return visitor.read("/v1/champions/general")["items"]


def test_a_month_that_closed_too_early_is_reopened_and_closes_again(dealer, redis_url, new_site):
    ann, bob = dealer.player("Ann"), dealer.player("Bob")
    site = new_site("--redis-url", redis_url)
    # A month's first seconds still belong to the one before, so this begins on a tenth.
    now = site.time.now()
    site.advance(days=9, milliseconds=times.month_end(times.month_of(now, "UTC"), "UTC") - now)
    dealer.now = times.to_text(site.time.now())
    dealer.play(ann, totals=[20])
    site.advance(days=70)
    [early] = champions(site)
    assert (early["champion"]["player"]["id"], early["reopened_at"]) == (ann, None)

    site.advance(days=-70)
    assert champions(site) == []
    dealer.play(bob, totals=[25])
    site.advance(days=70)
    [month] = champions(site)
    assert [row["player"]["id"] for row in month["rows"]] == [bob, ann]
    assert month["reopened_at"]

    typed = f" {month['period'].replace('-0', '-')} "
    with site.holding("months"):
        assert (
            site.json("month", "reopen", typed, "--reason", "A test")["period"] == month["period"]
        )
        assert champions(site) == []
        again = site.json("month", "reopen", typed, "--reason", "Twice", exits=2)
        assert "is not closed" in again["error"]
        assert site.json("audit")["ok"]
    site.settle()
    assert champions(site)[0]["rows"] == month["rows"]


def test_a_close_keeps_under_36_bytes_of_redis_for_each_row():
    chance = Random(1)
    players = [ids.player_id(chance.randbytes(10)) for _ in range(100)]
    rows = [
        BoardRow(300 - rank, chance.randrange(10**9) + 2**40, ids.game_id(one, (), "", 4), one)
        for rank, one in enumerate(players)
    ]
    closing = actions.Closing([1], {"general": list(map(str, rows))}, {})
    close = actions.Action(0, "fivefold", "server", "close_month", "2027-01", "", closing=closing)
    assert actions.decode(stored := actions.encode(close)) == close
    assert len(stored) < 3600
