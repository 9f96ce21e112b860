"""Services refuse a store that could lose an acknowledged move."""

import pytest

from tests.support.nodes import Node
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer, connect
from tests.support.waiting import until

WEAK = {
    "appendonly": ("no", "yes"),
    "appendfsync": ("everysec", "always"),
    "maxmemory-policy": ("allkeys-lru", "noeviction"),
    "aof-load-truncated": ("yes", "no"),
    "no-appendfsync-on-rewrite": ("yes", "no"),
}


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


def refusal(service, url, *flags):
    return fivefold_json(service, "--redis-url", url, *flags, exits=2)["error"]


def test_each_weak_setting_is_refused_by_name_and_nothing_is_written(redis):
    store = connect(redis.url)
    for setting, (weak, right) in WEAK.items():
        store.config_set(setting, weak)
        error = refusal("game", redis.url)
        assert [name for name in WEAK if f"set {name} " in error] == [setting]
        assert f"set {setting} {right}" in error
        store.config_set(setting, right)
    assert store.dbsize() == 0


@pytest.mark.parametrize("service", ["up", "gateway", "ranking", "delivery", "bot"])
def test_every_service_refuses_a_stock_server(service, tmp_path):
    flags = ("--data", tmp_path) + ("--port", 0) * (service in ("up", "gateway"))
    with RedisServer(tmp_path / "redis", "--appendonly", "no") as stock:
        assert "--durability none" in refusal(service, stock.url, *flags)


def test_a_weak_store_can_still_be_read_and_saved(redis, run_services, guest, tmp_path):
    ann = guest(run_services(redis.url)["gateway"].url)
    ann.do("forfeit", ann.start())
    connect(redis.url).config_set("appendonly", "no")
    store = ("--redis-url", redis.url)
    [warning] = fivefold_json("status", *store)["warnings"]
    assert "set appendonly yes" in warning
    assert fivefold_json("backup", tmp_path / "backup", *store)["games"] == 1
    assert fivefold_json("audit", *store)["findings"] == []
    assert fivefold_json("export", "--output", tmp_path / "events", *store)["games"] == 1


@pytest.mark.slow
def test_a_managed_service_needs_a_replica_and_no_eviction(run_services, guest, tmp_path):
    settings = ["appendonly no", "maxmemory-policy volatile-lru"]
    mode = ("--durability", "replicas")
    with Node(tmp_path / "primary", settings) as primary:
        url = f"redis://{primary.address}"
        error = refusal("game", url, *mode)
        assert ("has no replica" in error, "set maxmemory-policy" in error) == (True, True)
        assert "appendonly" not in error
        assert "leave out --wait-replicas 0" in refusal("game", url, *mode, "--wait-replicas", 0)

        primary.ask("CONFIG", "SET", "maxmemory-policy", "noeviction")
        with Node(tmp_path / "replica", [f"replicaof 127.0.0.1 {primary.port}"]):
            until(lambda: "state=online" in primary.fields("INFO").get("slave0", ""))
            ann = guest(run_services(url, *mode)["gateway"].url)
            ann.do("roll", ann.start())
            assert fivefold_json("status", "--redis-url", url, *mode)["warnings"] == []
            assert "fivefold_store_durable 1.0" in ann.get("/metrics").text

        store = ("--redis-url", url, *mode)
        until(lambda: fivefold_json("status", *store)["warnings"])
        assert "--durability none" in fivefold_json("replica", "retire", *store, exits=2)["error"]
        assert fivefold_json("replica", "retire", "--redis-url", url) == {"retired": 1}
        assert fivefold_json("backup", tmp_path / "backup", *store)["games"] == 1
        assert ann.send_command("/v1/games", rules="general").status_code in (503, 504)


@pytest.mark.slow
def test_status_warns_of_a_replica_that_would_be_a_weak_primary(run, tmp_path):
    with (
        Node(tmp_path / "primary") as primary,
        Node(
            tmp_path / "replica", ["appendonly no", f"replicaof 127.0.0.1 {primary.port}"]
        ) as weak,
    ):
        url = f"redis://{primary.address}"
        run("gateway", "--redis-url", url)
        [warning] = until(lambda: fivefold_json("status", "--redis-url", url)["warnings"])
        assert warning.startswith(f"the replica {weak.address}: appendonly is off")


def test_hidden_settings_are_no_ground_for_a_refusal_or_an_alert(run_services, guest, tmp_path):
    with RedisServer(tmp_path / "redis", "--rename-command", "CONFIG", "") as redis:
        ann = guest(run_services(redis.url)["gateway"].url)
        status = fivefold_json("status", "--redis-url", redis.url)
        assert (status["servers"][0]["append_fsync"], status["warnings"]) == (None, [])
        assert "fivefold_store_durable 1.0" in ann.get("/metrics").text
