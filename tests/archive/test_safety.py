"""What is refused or found when an archive is not what its store takes it for."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import msgspec
import pytest

from fivefold.engine import archived, archiver
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.events import DiceRolled
from fivefold.features.games.feature import GAMES
from fivefold.status.reading import read_status
from fivefold.store.errors import Damaged
from fivefold_ops.embedded.folder import Folder
from tests.archive.databases import all_archived
from tests.support.games import Dealer
from tests.support.postgres import run_sql
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer


@pytest.fixture
def dealer(redis_url, database):
    with Dealer(redis_url, partitions=1, archive_url=database.url) as dealer:
        dealer.ann, dealer.bob = dealer.player(), dealer.player()
        yield dealer


def options(dealer, database):
    return "--redis-url", dealer.url, "--archive-url", database.url


def test_a_worker_never_takes_an_archived_id_for_a_new_one_as_the_filter_grows(dealer):
    home, unused = game_keys.PARTITIONS[0], "00" + "g" * 18
    # The second game is the last of the filter's first layer, and the third begins the next.
    for archived_before in (0, 1023, 1024):
        game = dealer.play(dealer.ann).id
        dealer.ask("HSET", home.archived, "streams", archived_before)
        dealer.archive()
        assert not dealer.ask("EXISTS", home.stream(game))
        for _ in range(2):
            found = dealer.run(history.read_entries(dealer.store, [unused, game], confirmed=False))
            assert (found[unused], bool(found[game])) == ([], True)


def test_status_counts_each_log_entry_once_while_they_move(dealer):
    for _ in range(20):
        dealer.play(dealer.ann)
    home = game_keys.PARTITIONS[0]

    async def count_while_moving():
        moving = asyncio.create_task(move())
        seen = [(await read_status(dealer.store)).archive]
        while not moving.done():
            seen.append((await read_status(dealer.store)).archive)
        await moving
        return seen

    async def move():
        while await archiver.step(dealer.store, home, GAMES.history.entries, None, None, most=1):
            pass

    assert {one.log_entries + one.waiting for one in dealer.run(count_while_moving())} == {40}
    assert dealer.ask("XLEN", home.log) == 0


def test_a_game_from_the_future_holds_up_no_other(dealer, database, new_site):
    dealer.play(dealer.ann, at="2099-01-01T00:00:00Z")
    dealer.play(dealer.ann, at="2020-01-01T00:00:00Z")
    dealer.play(dealer.ann)
    site = new_site("--redis-url", dealer.url, "--archive-url", database.url, only=["ranking"])
    site.settle()
    assert dealer.run(read_status(dealer.store)).archive.games == 2


def test_processes_that_migrate_an_archive_at_once_all_get_it(dealer, database):
    together = Barrier(4, timeout=30)

    def pair(_):
        with Dealer(dealer.url, partitions=1, archive_url=database.url) as other:
            together.wait()
            other.run(other.store.archive.pair())
            return other.store.archive.id

    with ThreadPoolExecutor(together.parties) as pool:
        found = set(pool.map(pair, range(together.parties)))
    assert [tuple(found)] == database.sql("SELECT archive FROM identity")


def test_audit_finds_each_kind_of_tampering(dealer, database):
    die, gone, unlogged, column, seat, honest = (
        dealer.play(dealer.ann, dealer.bob).id for _ in range(6)
    )
    dealer.project()
    dealer.archive()
    assert fivefold_json("audit", *options(dealer, database))["games"] == 6

    [(packed,)] = database.sql("SELECT events FROM streams WHERE id = ?", die)
    stream = archived.unpack(packed)
    events = list(map(history.decode_event, stream.events))
    place, throw = next(one for one in enumerate(events) if isinstance(one[1], DiceRolled))
    faces = (throw.dice[0] % 6 + 1, *throw.dice[1:])
    stream.events[place] = history.encode(msgspec.structs.replace(throw, dice=faces))
    database.sql("UPDATE streams SET events = ? WHERE id = ?", archived.pack(stream), die)
    database.sql("DELETE FROM streams WHERE id = ?", gone)
    database.sql(
        "DELETE FROM logs WHERE number = (SELECT number FROM games WHERE id = ?)", unlogged
    )
    database.sql("UPDATE games SET rules = 'yahtzee' WHERE id = ?", column)
    database.sql("UPDATE seats SET total = total + 1 WHERE game = ?", seat)
    findings = fivefold_json("audit", *options(dealer, database), exits=1)["findings"]
    # Without a game that is missing from the log, another may be its player's best.
    named = {finding["game"] for finding in findings if finding["check"] != "board"}
    assert named >= {die, gone, unlogged, column, seat}
    assert honest not in named


@pytest.mark.parametrize("table", ["streams", "logs"])
def test_nothing_is_deleted_if_the_archive_holds_other_bytes(dealer, database, table):
    dealer.play(dealer.ann)
    dealer.archive()
    game = dealer.play(dealer.ann).id
    row = {"streams": (game,), "logs": ("p0", 3)}[table]
    database.sql(f"INSERT INTO {table} VALUES ({'?, ' * len(row)}?)", *row, b"other bytes")
    with pytest.raises(Damaged, match="holds other bytes"):
        dealer.archive()
    assert dealer.ask("EXISTS", game_keys.stream(game)) == 1
    assert dealer.run(archiver.read_progress(dealer.store, game_keys.PARTITIONS[0])) == (2, 1)


def test_a_wrong_archive_is_refused(dealer, database, tmp_path):
    dealer.play(dealer.ann)
    dealer.archive()
    behind, foreign = database.copy(), database.empty_one()
    dealer.play(dealer.ann)
    dealer.archive()
    with (
        RedisServer(tmp_path / "other") as server,
        Dealer(server.url, archive_url=foreign.url) as other,
    ):
        other.play(other.player())
        other.archive()
    for url, reason in {
        "off": "this process has none",
        database.empty_one().url: "history is in its archive",
        foreign.url: "belongs to another store",
        behind.url: "is behind its store",
    }.items():
        store = ("--redis-url", dealer.url, "--archive-url", url)
        refusal = fivefold("ranking", *store)
        assert (refusal.returncode, reason in refusal.stderr) == (2, True), refusal.stderr
        assert any(reason in one for one in fivefold_json("status", *store)["warnings"])


def test_an_archive_that_is_ahead_is_refused_until_the_loss_is_accepted(database, tmp_path):
    with (
        RedisServer(tmp_path / "redis") as server,
        Dealer(server.url, archive_url=database.url) as dealer,
    ):
        ann = dealer.player()
        dealer.play(ann)
        paused = dealer.start(ann)
        dealer.project()
        dealer.archive()
        shutil.copytree(tmp_path / "redis", tmp_path / "older")
        dealer.finish(paused)
        dealer.archive()
    with RedisServer(tmp_path / "older") as server:
        store = ("--redis-url", server.url, "--archive-url", database.url)
        assert "is ahead of its store" in str(fivefold_json("status", *store)["warnings"])
        assert "is ahead of its store" in fivefold_json("repair", *store, exits=2)["error"]
        assert "Games: 1." in str(fivefold_json("repair", "--accept-loss", *store)["steps"])
        with Dealer(server.url, archive_url=database.url) as dealer:
            dealer.finish(paused)
            dealer.project()
            assert dealer.archive()
        assert fivefold_json("audit", *store)["games"] == 2


def test_a_repair_of_a_stale_copy_leaves_a_live_sites_archive_alone(postgres, tmp_path):
    url = postgres.new_database()
    with RedisServer(tmp_path / "live") as live, Dealer(live.url, archive_url=url) as dealer:
        dealer.play(ann := dealer.player())
        dealer.archive()
        shutil.copytree(tmp_path / "live", tmp_path / "stale")
        dealer.play(ann)
        dealer.archive()
        with RedisServer(tmp_path / "stale") as stale:
            store = ("--redis-url", stale.url, "--archive-url", url)
            refusal = fivefold_json("repair", "--accept-loss", *store, exits=2)["error"]
    assert "Other Fivefold processes" in refusal
    assert run_sql(url, "SELECT count(*) FROM games") == [(2,)]


@pytest.mark.slow
def test_a_repair_that_finds_nothing_left_sets_the_archive_aside(run, guest, tmp_path):
    folder = Folder(tmp_path / "data")
    site = run("up", "--bots", "off", "--archive-after", 0)
    ann = guest(site.url)
    ann.do("forfeit", ann.start())
    all_archived("--data", folder.root)
    site.stop()
    shutil.rmtree(folder.journal)
    folder.repair_note.touch()
    assert "has not finished" in fivefold_json("status", "--data", folder.root, exits=2)["error"]
    assert "Moved the archive" in str(fivefold_json("repair", "--data", folder.root)["steps"])
    assert guest(site.start().url).start()
