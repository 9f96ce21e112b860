"""The archive's plain columns, an export and the CSV say what operators have made of each game."""

import asyncio
import csv
import io
import json
import re
from importlib.resources import files

import pytest

from fivefold.features.moderation import archived, record, standings
from fivefold.features.moderation.actions import by_server
from fivefold.store.archive import _schema
from fivefold.store.errors import StoreError
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ops.audit.archive import check_archive
from tests.archive.databases import InSQLite
from tests.fixtures import stores
from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer

GOOD, OUT, BEATEN_BY_A_CHEAT, VOID = (0, 0, 1, 1), (0, 1, 0, 0), (0, 0, 1, 0), (1, 0, 0, 0)


@pytest.fixture
def dealer(redis_url, database):
    with Dealer(redis_url, archive_url=database.url) as one:
        yield one


def correct(dealer, kind, game, player=None):
    assert dealer.run(standings.change(dealer.store, by_server("A test"), kind, game, player))


def marks(database, game):
    found = database.sql(
        "SELECT voided, disqualified, counts, result_counts FROM seats JOIN games ON id = game"
        " WHERE id = ? ORDER BY seat",
        game,
    )
    return [tuple(map(int, row)) for row in found]


def faulty(dealer):
    return {one.game for one in dealer.run(check_archive(dealer.store)).kept}


def test_the_columns_follow_voids_from_before_and_after_archiving(dealer, database, new_site):
    ann, bob = dealer.player(), dealer.player()
    early, late, duel = (dealer.play(ann, bob, totals=[20, 10]).id for _ in range(3))
    correct(dealer, "void", early)
    dealer.archive()
    assert [marks(database, one) for one in (early, late)] == [[VOID] * 2, [GOOD] * 2]

    site = new_site("--redis-url", dealer.url, "--archive-url", database.url, only=["ranking"])
    waiting = dealer.play(ann).id
    correct(dealer, "unvoid", early)
    correct(dealer, "void", late)
    correct(dealer, "void", duel, ann)
    correct(dealer, "void", waiting, ann)
    site.settle()
    dealer.archive()
    assert [marks(database, one) for one in (early, late, duel, waiting)] == [
        [GOOD] * 2,
        [VOID] * 2,
        [OUT, BEATEN_BY_A_CHEAT],
        [(1, 1, 0, 0)],
    ]
    assert not faulty(dealer)
    database.sql("UPDATE games SET voided = FALSE WHERE id = ?", late)
    database.sql("UPDATE seats SET counts = FALSE WHERE game = ?", early)
    assert faulty(dealer) == {late, early}


def test_a_void_that_the_store_has_lost_leaves_the_columns(dealer, database):
    lost, kept = (dealer.play(dealer.player()).id for _ in range(2))
    correct(dealer, "void", lost)
    dealer.archive()
    dealer.ask("DEL", record.LOG.stream, standings.STANDINGS)
    correct(dealer, "void", kept)
    assert lost in faulty(dealer)
    dealer.run(archived.catch_up(dealer.store))
    assert (marks(database, lost), marks(database, kept)) == ([GOOD], [VOID])
    assert not faulty(dealer)


@pytest.mark.slow
def test_a_restore_an_export_and_the_csv_have_the_marks(dealer, database, tmp_path):
    ann, bob = dealer.player(), dealer.player()
    good, void, duel = (dealer.play(ann, bob, totals=[20, 10]).id for _ in range(3))
    dealer.archive()
    store = ("--redis-url", dealer.url, "--archive-url", database.url)
    events = fivefold("export", "--output", "-", *store).stdout
    correct(dealer, "void", void)
    correct(dealer, "void", duel, ann)

    done = fivefold_json("export", "--output", tmp_path / "all.jsonl", *store)
    assert (tmp_path / "all.jsonl").read_text() == events
    assert (done["voids"], done["voids_file"]) == (2, str(tmp_path / "all.jsonl.voided"))
    lines = map(json.loads, (tmp_path / "all.jsonl.voided").read_text().splitlines())
    assert {
        one["game"]: [
            (one["voided"], seat["disqualified"], seat["counts"], seat["result_counts"])
            for seat in one["seats"]
        ]
        for one in lines
    } == {void: [VOID] * 2, duel: [OUT, BEATEN_BY_A_CHEAT]}
    assert "--voided" in fivefold("export", "--output", "-", *store).stderr

    rows = csv.DictReader(io.StringIO(fivefold("games", "--csv", *store).stdout.lstrip("\ufeff")))
    columns = ("voided", "disqualified", "counted_result_1", "counted_result_2")
    assert {row["id"]: [row[one] for one in columns] for row in rows} == {
        good: ["false", "", "win", "loss"],
        void: ["true", "", "", ""],
        duel: ["false", ann, "", ""],
    }

    fivefold_json("backup", tmp_path / "backup", *store)
    other = database.empty_one()
    with RedisServer(tmp_path / "other") as server:
        restored = ("--redis-url", server.url, "--archive-url", other.url)
        fivefold_json("restore", tmp_path / "backup", *restored)
        assert [marks(other, one) for one in (good, void, duel)] == [
            [GOOD] * 2,
            [VOID] * 2,
            [OUT, BEATEN_BY_A_CHEAT],
        ]
        assert fivefold_json("audit", *restored)["ok"]


def test_an_archive_that_missed_the_upgrade_gets_it_when_it_is_next_used(dealer, database):
    void, good = (dealer.play(dealer.player()).id for _ in range(2))
    dealer.archive()
    correct(dealer, "void", void)
    upgrade = files("fivefold.store.archive").joinpath("migrations/4.sql").read_text()
    for table in re.findall(r"CREATE TABLE (\w+)", upgrade):
        database.sql(f"DROP TABLE {table}")
    for table, column in re.findall(r"ALTER TABLE (\w+) ADD COLUMN (\w+)", upgrade):
        database.sql(f"ALTER TABLE {table} DROP COLUMN {column}")
    database.sql("DELETE FROM fivefold_migrations WHERE number = 4")
    with Dealer(dealer.url, archive_url=database.url) as later:
        later.run(archived.catch_up(later.store))
        assert (marks(database, void), marks(database, good)) == ([VOID], [GOOD])
        assert set(database.sql("SELECT game FROM card_index")) == {(void,), (good,)}
        assert not faulty(later)


def test_the_schema_waits_for_the_stores_migration_and_then_has_the_old_voids(redis_url, tmp_path):
    stores.load("format-2", redis_url)
    database = InSQLite(tmp_path)
    stores.archive_of("format-2", tmp_path)
    (tmp_path / "kept.sqlite3").rename(database.url.removeprefix("sqlite:"))
    url = database.url

    def version():
        return database.sql("SELECT max(number) FROM fivefold_migrations")[0][0]

    async def read(redis):
        async with open_store(StoreSettings(redis, archive_url=url), allow_older=True) as store:
            return await store.archive.fetch("SELECT id FROM streams")

    assert asyncio.run(read(redis_url))
    with RedisServer(tmp_path / "other") as other, pytest.raises(StoreError, match="another store"):
        asyncio.run(read(other.url))
    assert version() == 3

    with Dealer(redis_url, archive_url=url) as dealer:
        assert version() == _schema.LATEST
        games = [game for (game,) in database.sql("SELECT id FROM games")]
        found = zip(games, dealer.run(standings.read(dealer.store, games)), strict=True)
        voided = {(game,) for game, standing in found if standing.voided}
        assert voided
        assert set(database.sql("SELECT id FROM games WHERE voided")) == voided
        assert not faulty(dealer)


@pytest.mark.slow
def test_each_export_has_its_own_list_which_stops_no_later_one(redis_url, tmp_path):
    def export(name, *more):
        fivefold_json("export", "--output", folder / name, "--redis-url", redis_url, *more)

    (folder := tmp_path / "exports").mkdir()
    with Dealer(redis_url) as dealer:
        correct(dealer, "void", game := dealer.play(dealer.player()).id)
    export("games.jsonl")
    (folder / "games.jsonl").unlink()
    export("games.jsonl")
    export("games.jsonl.gz", "--since", "2199-01-01", "--force")
    assert game in (folder / "games.jsonl.voided").read_text()
    assert [one.name for one in folder.glob("*.jsonl")] == ["games.jsonl"]
