"""Services whose store is emptied, restored, failed over or set back in time."""

import pytest

from fivefold.features.boards.rows import BOARDS
from fivefold.features.games import keys as game_keys
from fivefold.store import keys
from fivefold.store.connection import LEAST_RIGHTS
from tests.support.games import Dealer
from tests.support.groups import Cluster
from tests.support.nodes import Node
from tests.support.players import Visitor, play_out, refused
from tests.support.processes import fivefold_json, is_ready
from tests.support.redis_server import RedisServer, connect
from tests.support.relay import Relay
from tests.support.waiting import until


def results_after(visitor, cursor):
    page = visitor.read("/v1/results", cursor=cursor)
    return {result["game"] for result in page["items"]}, page["next"]


@pytest.mark.slow
def test_an_emptied_store_gives_503_until_a_backup_is_restored(run, guest, redis_url, tmp_path):
    store, file = ("--redis-url", redis_url), tmp_path / "backup"
    up = run("up", *store, "--bots", "off")
    ann = guest(up.url)
    game = ann.do("roll", ann.start())
    fivefold_json("backup", file, *store)
    ann.do("roll", game)

    with ann.socket() as socket, ann.watch(f"/v1/games/{game['id']}/stream") as stream:
        socket.ask("auth", token=ann.token)
        assert [next(stream)[0] for _ in range(3)] == ["1", "2", "3"]
        connect(redis_url).flushall()
        assert refused(ann.get("/v1/me")) == (503, "unavailable")
        assert "lost its data" in socket.ask("start", rules="general")["error"]["detail"]
        assert "lost its data" in ann.get("/readyz").json()["detail"]
        assert refused(ann.post("/v1/guests")) == (503, "unavailable")
        assert "fivefold_store_up 0.0" in ann.get("/metrics").text
        assert any("lost its data" in line.get("reason", "") for line in up.log())
        until(lambda: connect(redis_url).exists(keys.MISSED))
        assert "has vanished" in fivefold_json("up", "--port", 0, *store, exits=2)["error"]

        fivefold_json("restore", file, *store)
        # It held the second throw, which never happened in the restored history.
        assert list(stream) == []
    until(lambda: is_ready(up.url))
    play_out(ann.read(f"/v1/games/{game['id']}"), ann)
    assert until(lambda: ann.rank(ann.id, "general"))["game"] == game["id"]


@pytest.mark.slow
def test_one_emptied_primary_of_a_cluster_is_noticed_also_at_the_next_start(run, tmp_path):
    with Cluster(tmp_path / "cluster") as cluster:
        store, settings = ("--redis-url", cluster.url), cluster.primary_of(keys.META)
        gateway = run("gateway", *store)
        until(lambda: settings.ask("HEXISTS", keys.META, "anchored"))
        others = {cluster.primary_of(home.log) for home in game_keys.PARTITIONS[:4]} - {settings}
        others.pop().ask("FLUSHALL")
        with Visitor(gateway.url) as visitor:
            assert "a part of its data" in visitor.get("/readyz").json()["detail"]
        gateway.stop()
        for command in ("game", "audit"):
            assert "a part of its data" in fivefold_json(command, *store, exits=2)["error"]
        settings.ask("FLUSHALL")
        assert "has lost its settings" in fivefold_json("game", *store, exits=2)["error"]


@pytest.mark.slow
def test_a_cursor_gives_every_result_since_the_histories_parted(run, redis_url, tmp_path):
    store, file = ("--redis-url", redis_url), tmp_path / "backup"

    def finish(count):
        with Dealer(redis_url) as dealer:
            return {dealer.play(dealer.player()).id for _ in range(count)}

    def restore(backup):
        connect(redis_url).flushall()
        fivefold_json("restore", backup, *store)
        until(lambda: visitor.get("/v1/results").is_success)

    with Visitor(run("gateway", *store).url) as visitor:
        finish(2)
        _, early = results_after(visitor, "")
        kept = finish(2)
        fivefold_json("backup", file, *store)
        finish(6)
        _, lost = results_after(visitor, "")

        restore(file)
        later = finish(12)
        assert results_after(visitor, early)[0] == kept | later
        found, restored = results_after(visitor, lost)
        assert (found, results_after(visitor, restored)[0]) == (later, set())
        fivefold_json("backup", tmp_path / "second", *store)

        restore(tmp_path / "second")
        latest = finish(1)
        assert results_after(visitor, lost)[0] == later | latest
        found, twice_restored = results_after(visitor, restored)
        assert found == latest

        restore(file)
        again = finish(14)
        assert results_after(visitor, restored)[0] == again
        reply = visitor.get("/v1/results", params={"cursor": twice_restored})
        assert refused(reply) == (400, "invalid_request")
        assert "Resume with no cursor" in reply.json()["detail"]


@pytest.mark.parametrize("variable", [{"PARTITIONS": "16"}, {"TIME_ZONE": "UTC"}], ids=str)
def test_a_restore_refuses_another_shape_than_the_backups(variable, tmp_path):
    [(name, value)] = variable.items()
    restore = ("restore", "tests/fixtures/format-1/backup.gz", "--data", tmp_path / "data")
    error = fivefold_json(*restore, env={f"FIVEFOLD_{name}": value}, exits=2)["error"]
    assert f"cannot change to {value}" in error
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("demoted", [True, False], ids=["demoted", "left as a primary"])
@pytest.mark.slow
def test_play_follows_an_endpoint_to_its_new_primary(run_services, guest, tmp_path, demoted):
    with (
        Node(tmp_path / "old") as old,
        Node(tmp_path / "new", [f"replicaof 127.0.0.1 {old.port}"]) as new,
        Relay(old.port) as endpoint,
    ):
        ann = guest(run_services(f"redis://127.0.0.1:{endpoint.port}")["gateway"].url)
        game = ann.start()
        until(lambda: new.ask("EXISTS", game_keys.stream(game["id"])))
        new.ask("REPLICAOF", "NO", "ONE")
        if demoted:
            old.ask("REPLICAOF", "127.0.0.1", new.port)
            until(lambda: "fivefold_store_up 0.0" in ann.get("/metrics").text)
        endpoint.target = new.port
        if not demoted:
            fivefold_json("replica", "retire", "--redis-url", f"redis://{new.address}")
        until(lambda: new.ask("PUBSUB", "CHANNELS") and not old.ask("PUBSUB", "CHANNELS"))
        until(lambda: ann.try_to("roll", game, "first").is_success)
        assert new.ask("XLEN", game_keys.stream(game["id"])) == 2
        play_out(ann.read(f"/v1/games/{game['id']}"), ann)
        assert until(lambda: ann.rank(ann.id, "general"))


def test_what_was_timed_before_the_clock_went_back_holds_nothing_up(guest, redis_url, new_site):
    """Leases, pauses and rate windows are absolute times, which such a step leaves far ahead."""
    with connect(redis_url) as store:
        ahead = store.time()[0] * 1000 + 600_000
        for service in ("game", "ranking"):
            store.zadd(keys.leases(service), {"dead-1-abcdef": ahead})
        store.set(BOARDS.pause, "a killed rebuild", pxat=ahead)
        site = new_site("--redis-url", redis_url, "--rate-limits", "on", "--rates", "guests=1/1")
        ann = guest(site.url)
        for window in store.keys(keys.rate("guests", "*")):
            store.pexpireat(window, ahead)
        until(lambda: ann.post("/v1/guests").is_success)
    play_out(ann.start(), ann)
    site.settle()
    assert ann.rank(ann.id, "general")
    assert len(fivefold_json("status", "--redis-url", redis_url)["game_workers"]) == 1


@pytest.mark.slow
def test_a_missing_right_is_named_and_the_documented_ones_are_enough(run, guest, tmp_path):
    with RedisServer(tmp_path / "redis") as redis, connect(redis.url) as admin:
        store = ("--redis-url", redis.url.replace("//", "//dice:secret@"))
        rights = LEAST_RIGHTS.split()
        admin.execute_command("ACL", "SETUSER", "dice", "on", ">secret", *rights, "resetchannels")
        error = fivefold_json("up", "--port", 0, *store, exits=2)["error"]
        assert "NOPERM" in error
        assert LEAST_RIGHTS in error

        admin.execute_command("ACL", "SETUSER", "dice", *rights)
        ann = guest(run("up", *store, "--bots", "off").url)
        play_out(ann.register().start(), ann)
        assert until(lambda: ann.rank(ann.id, "general"))
        for command in (["rebuild"], ["audit"], ["status"], ["backup", tmp_path / "backup"]):
            fivefold_json(*command, *store)
