"""Boards whose periods are over leave Redis, and read and change as before."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from fivefold.features import packed
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS, TOP, BoardRow, TallyRow, read_page, read_rows
from fivefold.features.changes import Changes
from fivefold.features.moderation import moderation, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.players import accounts
from fivefold.store.errors import Damaged
from fivefold_ops.audit.projections import check_projection
from fivefold_ranking import rebuild
from tests.support.games import Dealer
from tests.support.players import Visitor
from tests.support.processes import fivefold_json

ACT = Act("tester", "command", "A test")
MONTH = "general/2020-01"
PLUGIN = """
from fivefold.plugins import Board

BOARDS = [Board("mean", lambda game, seat: seat.total, "mean", ("day",), at_least=2)]
"""


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def dealer(redis_url, archive, monkeypatch):
    monkeypatch.setattr(packed, "ROWS_PER_PART", 2)
    with Dealer(redis_url, archive_url=f"sqlite:{archive}") as one:
        yield one


def sql(archive, statement):
    with closing(sqlite3.connect(archive)) as database, database:
        return database.execute(statement).fetchall()


def in_redis(dealer, projection=BOARDS):
    return {name.decode() for name in dealer.ask("SMEMBERS", dealer.live(projection).key("boards"))}


def fill(dealer, *totals):
    players = [dealer.player() for _ in totals]
    for player, total in zip(players, totals, strict=True):
        dealer.play(player, totals=[total], at="2020-01-10")
    return players


def test_every_page_is_the_same_packed_as_unpacked(dealer):
    players = fill(dealer, 20, 25, 20, 12, 18, 26)
    dealer.run(moderation.ban(dealer.store, ACT, players[1], None))
    dealer.project("boards")
    rows = dealer.run(read_page(dealer.store, MONTH, 100)).rows
    positions = [("rank", rank) for rank in range(1, 8)]
    positions += [(side, str(row)) for row in rows for side in ("after", "before")]
    positions += [("around", player) for player in players] + [("players", ",".join(players[:3]))]

    def pages():
        return [dealer.run(read_page(dealer.store, MONTH, 2, one)) for one in positions]

    before = pages()
    assert ([row.score for row in rows], in_redis(dealer)) == (
        [26, 20, 20, 18, 12],
        {"general/all-time"},
    )
    dealer.run(packed.unpack(dealer.store, dealer.live(BOARDS), MONTH))
    assert MONTH in in_redis(dealer)
    assert pages() == before


def test_a_write_while_a_board_is_being_packed_is_not_lost(dealer, monkeypatch):
    [ann], store, write = fill(dealer, 20), dealer.store, dealer.store.archive.write
    dealer.project("boards")
    live = dealer.live(BOARDS)
    dealer.run(packed.unpack(store, live, MONTH))

    async def write_after_an_offer(steps):
        changes = Changes(live, store.time_zone)
        changes.offer(MONTH, BoardRow(25, 0, "game", ann))
        await changes.write(store, "another log", 0, 0)
        await write(steps)

    monkeypatch.setattr(store.archive, "write", write_after_an_offer)
    assert not dealer.run(packed.pack(store, live, MONTH))
    assert dealer.board(MONTH) == [(ann, 25)]


def test_the_audit_finds_a_wrong_or_lost_copy_and_a_rebuild_replaces_it(dealer, archive):
    players = fill(dealer, 25, 20, 15)
    dealer.project("boards")

    def faults():
        found, _ = dealer.run(check_projection(dealer.store, BOARDS))
        return " ".join(f"{one.expected} {one.found}" for one in found.kept)

    assert not faults()
    first = "SELECT content FROM packed_boards WHERE part = 0"
    sql(archive, f"UPDATE packed_boards SET content = ({first})")
    assert f"15 for player {players[2]}" in faults()
    sql(archive, "DELETE FROM packed_boards WHERE part = 1")
    assert "missing or damaged" in faults()
    with pytest.raises(Damaged, match="fivefold rebuild"):
        dealer.board(MONTH)
    dealer.project("boards")
    assert not faults()
    assert sql(archive, "SELECT count(DISTINCT id) FROM packed_boards") == [(1,)]


@pytest.mark.slow
def test_a_rebuild_holds_only_a_few_periods_at_a_time(dealer, monkeypatch):
    ann, most, apply = dealer.player(), [], rebuild.apply
    for number in range(48):
        dealer.play(ann, at=f"{2010 + number // 12}-{number % 12 + 1:02}-10")

    async def apply_and_count(store, generation, *batch):
        key = generation.key("boards")
        most.append(await store.connection.one(key, "SCARD", key))
        return await apply(store, generation, *batch)

    monkeypatch.setattr(rebuild, "apply", apply_and_count)
    monkeypatch.setattr(rebuild, "ENTRIES_PER_BATCH", 2)
    monkeypatch.setattr(rebuild, "_ENTRIES_PER_PACKING", 4)
    dealer.project("boards")
    assert max(most) < 10


@pytest.mark.slow
@pytest.mark.parametrize("has_archive", [True, False])
def test_past_boards_follow_what_happens_later(
    redis_url, archive, has_archive, new_site, tmp_path, monkeypatch
):
    (tmp_path / "means.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    url, means = f"sqlite:{archive}" if has_archive else "off", named.projection_of("mean")
    flags = ("--redis-url", redis_url, "--plugins", "means")
    site = new_site(*flags, "--archive-url", url, "--archive-after", "0")
    with Dealer(redis_url, archive_url=url) as dealer, Visitor(site.url) as visitor:
        ann, bob = dealer.player("Ann"), dealer.player("Bob")
        plays = ((ann, 26), (ann, 10), (ann, 14), (bob, 20))
        best, *_ = [dealer.play(who, totals=[total], at="2020-01-10").id for who, total in plays]

        def shown(page):
            return [(row["player"]["name"], row["score"]) for row in page["items"]]

        def boards():
            site.advance(minutes=2)
            assert in_redis(dealer) | in_redis(dealer, means) == {"general/all-time"}
            paths = (f"/v1/rankings/{MONTH}", "/v1/boards/mean/2020-01-10")
            return [shown(visitor.read(path)) for path in paths]

        assert boards() == [[("Ann", 26), ("Bob", 20)], [("Ann", 16.667)]]
        assert visitor.read("/v1/rankings/general")["items"] == ["all-time", "2020-01"]
        assert shown(visitor.read(f"/v1/rankings/{MONTH}", at="2020-01-11"))[0] == ("Ann", 26)
        dealer.run(standings.change(dealer.store, ACT, "void", best))
        dealer.play(bob, totals=[22], at="2020-01-10")
        assert boards() == [[("Bob", 22), ("Ann", 14)], [("Bob", 21), ("Ann", 12)]]

        copies = dealer.ask("HGETALL", dealer.live(BOARDS).key("packed"))
        with visitor.watch(f"/v1/rankings/{MONTH}/stream") as stream:
            next(stream)
            dealer.run(accounts.change(dealer.store, ann, lambda old: replace(old, name="Anna")))
            assert shown(next(stream)[1]) == [("Bob", 22), ("Anna", 14)]
            dealer.run(moderation.ban(dealer.store, ACT, bob, None))
            site.settle()
            assert shown(visitor.read(f"/v1/rankings/{MONTH}")) == [("Anna", 14)]
        assert visitor.read(f"/v1/players/{ann}")["titles"][0]["period"] == "2020-01"
        assert boards()[1] == [("Anna", 12)]
        assert dealer.ask("HGETALL", dealer.live(BOARDS).key("packed")) == copies
        dealer.run(moderation.unban(dealer.store, ACT, bob))
        assert boards()[0] == [("Bob", 22), ("Anna", 14)]
        report = fivefold_json(
            "audit", *flags, "--archive-url", url, env={"PYTHONPATH": str(tmp_path)}
        )
        assert (report["ok"], report["unchecked_boards"]) == (True, [])
        assert dealer.ask("EXISTS", dealer.live(means).key("parts")) != has_archive
    if not has_archive:
        site.stop()
        later = new_site(*flags, "--archive-url", f"sqlite:{archive}")
        later.settle()
        reading = read_rows(later.opened, means, TallyRow, "mean/2020-01-10", 5, TOP)
        assert later.run(reading).total == 2
    assert sql(archive, "SELECT count(*) FROM packed_boards WHERE board LIKE 'mean/%'") == [(1,)]
