"""Putting games to sleep and waking them, when something else happens between two steps."""

import shutil

import pytest

from fivefold.api.problems import Refusal
from fivefold.engine import archived, sleeping
from fivefold.engine.batch import Batch
from fivefold.engine.cache import Cache
from fivefold.engine.commit import Conflict, Fence, commit, read_fence
from fivefold.features.games import history, keys, sealing, sleep, snapshot, solos
from fivefold.features.games.aggregate import Games
from fivefold.features.games.commands import Forfeit, Hold, Reseed, Roll
from fivefold.features.games.state import fold
from fivefold.store.errors import Damaged, StoreError
from fivefold_ops.recovery.reseeding import reseed
from tests.ops.tampering import events_of
from tests.support.games import Dealer
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer

HOME = keys.PARTITIONS[0]

# What only Redis decides needs no second database.
sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def dealer(redis_url, database):
    with Dealer(redis_url, partitions=1, archive_url=database.url) as dealer:
        dealer.ann = dealer.player()
        dealer.game = dealer.start(dealer.ann)
        dealer.send(dealer.game, dealer.ann, Roll())
        yield dealer


def put_to_sleep(dealer, *games):
    return dealer.run(sleep.step(dealer.store, HOME, games, sleep.NEVER))


def stored(dealer, game):
    found = dealer.run(snapshot.read_open(dealer.store, [game]))[game]
    return list(map(tuple, found.entries)), found.seed, found.no_op_keys


def after_the_copy(monkeypatch, dealer, work):
    """Does the work once, between the next step's write to the archive and the rest of it."""
    write = dealer.store.archive.write

    async def interrupted(steps):
        monkeypatch.undo()
        await write(steps)
        await work()

    monkeypatch.setattr(dealer.store.archive, "write", interrupted)


def sending(dealer, command, key=None):
    return dealer._play(dealer.game, lambda _game: [(dealer.ann, command, key)])


@pytest.mark.parametrize("command", [Hold((1,)), Hold(()), Reseed()], ids=repr)
@sqlite_only
def test_a_game_that_gets_a_command_as_it_is_copied_stays_awake(dealer, monkeypatch, command):
    other = dealer.start(dealer.ann)
    after_the_copy(monkeypatch, dealer, lambda: sending(dealer, command, "key"))
    assert put_to_sleep(dealer, dealer.game, other) == [other]
    awake = stored(dealer, dealer.game)
    assert put_to_sleep(dealer, dealer.game) == [dealer.game]
    assert stored(dealer, dealer.game) == awake


def test_a_step_that_is_overtaken_harms_no_later_copy(dealer, database, monkeypatch):
    async def meanwhile():
        await sleep.step(dealer.store, HOME, [dealer.game], sleep.NEVER)
        await sending(dealer, Hold((2,)))
        await sleep.step(dealer.store, HOME, [dealer.game], sleep.NEVER)

    after_the_copy(monkeypatch, dealer, meanwhile)
    with pytest.raises(Conflict):
        put_to_sleep(dealer, dealer.game)
    assert fold(dealer.game, events_of(dealer, dealer.game)).held == (2,)
    assert database.sql("SELECT number FROM sleeping") == [(3,)]


@sqlite_only
def test_a_step_under_way_cannot_seal_with_a_key_that_has_been_changed(dealer, monkeypatch):
    after_the_copy(monkeypatch, dealer, lambda: sealing.change_key(dealer.store, HOME))
    with pytest.raises(Conflict):
        put_to_sleep(dealer, dealer.game)
    assert dealer.ask("EXISTS", HOME.stream(dealer.game))


@sqlite_only
def test_a_copy_that_reads_back_wrong_deletes_nothing(dealer, database, monkeypatch):
    async def spoil():
        database.sql("UPDATE sleeping SET events = ?", b"other")

    after_the_copy(monkeypatch, dealer, spoil)
    with pytest.raises(Damaged, match="other bytes"):
        put_to_sleep(dealer, dealer.game)
    assert dealer.ask("EXISTS", HOME.stream(dealer.game))


def load(dealer):
    """A worker that has read the game. Returns the function that makes its commit."""
    games, fence = Games(dealer.store, 0), dealer.run(read_fence(dealer.store, HOME))
    cache = Cache(dealer.store, games, 1)
    dealer.run(cache.load([dealer.game]))
    dealer.run(games.prepare([], cache.states))
    writes, new = Batch(games, cache, 0).writes(), Fence(b"0-0 %d" % id(games))
    return lambda: dealer.run(commit(dealer.store, HOME, fence, new, writes))


@sqlite_only
def test_a_worker_that_has_the_game_cached_cannot_commit_once_it_sleeps(dealer):
    late = load(dealer)
    put_to_sleep(dealer, dealer.game)
    with pytest.raises(Conflict):
        late()


@sqlite_only
def test_of_two_workers_only_one_wakes_it(dealer):
    before = stored(dealer, dealer.game)
    put_to_sleep(dealer, dealer.game)
    first, second = load(dealer), load(dealer)
    first()
    with pytest.raises(Conflict):
        second()
    assert dealer.ask("XLEN", HOME.stream(dealer.game)) == 2
    assert stored(dealer, dealer.game) == before
    assert dealer.run(sleeping.count(dealer.store, HOME)) == 0
    assert dealer.run(solos.count(dealer.store, dealer.ann)) == 1


def test_a_snapshot_reads_a_game_as_it_slept_whatever_has_happened_since(dealer, database):
    game, ann = dealer.game, dealer.ann
    dealer.send(game, ann, Hold(()), "nothing")
    put_to_sleep(dealer, game)
    moment = dealer.run(snapshot.take_snapshot(dealer.store, 0))

    def read():
        return dealer.run(snapshot.read_asleep(dealer.store, moment, [game]))[game]

    then = read()
    assert (len(then.events), len(then.no_op_keys), len(then.seed)) == (2, 1, 32)
    for command in (Roll(), Hold(()), Reseed()):
        dealer.send(game, ann, command, repr(command))
        put_to_sleep(dealer, game)
        assert read() == then
    dealer.send(game, ann, Forfeit())
    dealer.archive()
    assert (read(), database.sql("SELECT id FROM sleeping")) == (then, [])


@sqlite_only
def test_the_archive_shows_no_seed_and_no_ended_game(dealer, database):
    seed = dealer.ask("HGET", HOME.seeds, dealer.game)
    put_to_sleep(dealer, dealer.game)
    dealer.archive()
    [(events, sealed)] = database.sql("SELECT events, sealed FROM sleeping")
    assert seed not in b"".join([sealed, *archived.unpack(events).events])
    for table in ("games", "seats", "streams"):
        assert database.sql(f"SELECT * FROM {table}") == []


@sqlite_only
def test_an_altered_copy_is_not_played_on(dealer, database):
    put_to_sleep(dealer, dealer.game)
    [(events,)] = database.sql("SELECT events FROM sleeping")
    stream = archived.unpack(events)
    stream.no_op_keys[b"planted"] = b"1"
    database.sql("UPDATE sleeping SET events = ?", archived.pack(stream))
    with pytest.raises(Refusal, match="has been altered"):
        dealer.send(dealer.game, dealer.ann, Roll())
    assert "has been altered" in str(
        dealer.run(snapshot.read_open(dealer.store, [dealer.game]))[dealer.game].entries
    )


def test_an_older_copy_of_the_archive_is_refused(dealer, database):
    put_to_sleep(dealer, dealer.game)
    older = database.copy()
    dealer.send(dealer.game, dealer.ann, Roll())
    put_to_sleep(dealer, dealer.game)
    with pytest.raises(StoreError, match="lacks games that were put to sleep"):
        Dealer(dealer.url, archive_url=older.url).__enter__()


@sqlite_only
def test_reseed_changes_every_seed_and_the_key_a_batch_at_a_time(dealer, monkeypatch):
    monkeypatch.setattr(sleep, "GAMES_PER_STEP", 2)
    games = [dealer.game, *(dealer.start(dealer.ann) for _ in range(4))]
    seeds = {stored(dealer, game)[1] for game in games}
    put_to_sleep(dealer, *games)
    [old_key], awake, step = dealer.ask("HVALS", HOME.sealing), [], sleep.step

    async def counting(store, *rest):
        awake.append(await store.connection.one(HOME.seeds, "HLEN", HOME.seeds))
        return await step(store, *rest)

    monkeypatch.setattr(sleep, "step", counting)
    report = dealer.run(reseed(dealer.store, lambda _done, _total: None))
    assert (report.reseeded, report.failed, awake) == (5, [], [2, 2, 1])
    assert dealer.run(sleeping.count(dealer.store, HOME)) == 5
    assert len(seeds | {stored(dealer, game)[1] for game in games}) == 10
    [new_key] = dealer.ask("HVALS", HOME.sealing)
    assert new_key != old_key


@sqlite_only
def test_reseed_keeps_the_old_key_for_games_that_it_cannot_reach(dealer, database):
    put_to_sleep(dealer, dealer.game)
    before = stored(dealer, dealer.game)
    with database.down():
        assert dealer.run(reseed(dealer.store, lambda _done, _total: None)).failed == [dealer.game]
    with Dealer(dealer.url, archive_url=database.url) as later:
        assert stored(later, dealer.game) == before


@sqlite_only
def test_a_restore_leaves_only_so_many_recent_games_awake(dealer, monkeypatch):
    monkeypatch.setattr(sleep, "_RESTORED_AWAKE", 1)
    dealer.run(sleep.put_restored_to_sleep(dealer.store, HOME, [dealer.game]))
    dealer.run(sleep.put_restored_to_sleep(dealer.store, HOME, [dealer.start(dealer.ann)]))
    assert dealer.ask("HKEYS", HOME.seeds) == [dealer.game.encode()]


@pytest.mark.slow
def test_a_store_that_is_set_back_still_has_the_games_that_slept_then(database, tmp_path):
    with (
        RedisServer(tmp_path / "redis") as server,
        Dealer(server.url, partitions=1, archive_url=database.url) as dealer,
    ):
        ann = dealer.player()
        ended, moved = dealer.start(ann), dealer.start(ann)
        put_to_sleep(dealer, ended, moved)
        dealer.project()
        shutil.copytree(tmp_path / "redis", tmp_path / "older")
        dealer.finish(ended)
        dealer.finish(moved, turns=1)
        dealer.run(reseed(dealer.store, lambda _done, _total: None))
        put_to_sleep(dealer, moved)
        dealer.archive()
    with RedisServer(tmp_path / "older") as server:
        store = ("--redis-url", server.url, "--archive-url", database.url)
        assert "new seed: 2." in str(fivefold_json("repair", "--accept-loss", *store)["steps"])
        assert fivefold_json("audit", *store)["games"] == 2
        with Dealer(server.url, archive_url=database.url) as dealer:
            for game in (ended, moved):
                assert len(dealer.run(history.read_events(dealer.store, game))) == 2
                dealer.finish(game)
            dealer.project()
            dealer.archive()
        assert fivefold_json("audit", *store)["games"] == 2
