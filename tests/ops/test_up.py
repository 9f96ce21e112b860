"""`fivefold up` and the single services, as an operator runs them."""

import json
import signal
import socket
import stat

import psutil
import pytest

from fivefold.store import keys
from fivefold.store.meta import FORMAT
from tests.gateway.test_races import race
from tests.support.players import play_out, refused
from tests.support.processes import fivefold, fivefold_json, is_ready
from tests.support.redis_server import RedisServer, connect, free_port
from tests.support.waiting import until


@pytest.fixture(scope="module")
def site(real_site):
    return real_site


def embedded(tmp_path):
    return connect(f"unix://{(tmp_path / 'data/store/socket').read_text()}")


@pytest.mark.parametrize(
    "how",
    [pytest.param(signal.SIGINT, marks=pytest.mark.slow), signal.SIGTERM],
    ids=["Ctrl-C", "SIGTERM"],
)
def test_up_stops_cleanly_with_streams_open_and_leaves_no_process(run, guest, how):
    up = run("up")
    ann = guest(up.url)
    family = psutil.Process(up.process.pid).children(recursive=True)
    assert up.children().keys() >= {"store", "gateway", "game", "ranking"}
    with ann.watch("/v1/me/stream") as stream, ann.socket():
        next(stream)
        assert up.stop(how) == 0
        assert list(stream) == []
    assert [process for process in family if process.is_running()] == []
    assert [line for line in up.log() if line["level"] != "info"] == []


@pytest.mark.slow
def test_a_restart_keeps_dice_holds_keys_and_tokens_with_every_projection_deleted(
    run, guest, tmp_path
):
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    finished = play_out(ann.start(), ann)
    row = until(lambda: ann.rank(ann.id, "general"))
    started = ann.start(key="start")
    rolled = ann.do("roll", started, "roll")
    paused = ann.do("hold", rolled, positions=[1, 4])
    assert ann.do("hold", paused, "idle", positions=[1, 4]) == paused
    store = embedded(tmp_path)
    store.delete(*store.keys("fivefold:{r}:*"))
    up.stop()
    up.start()

    assert ann.read(f"/v1/games/{paused['id']}") == paused
    assert ann.read(f"/v1/games/{finished['id']}") == finished
    assert race(*[lambda: ann.start(key="start")] * 20) == [started] * 20
    assert race(*[lambda: ann.do("roll", started, "roll")] * 20) == [rolled] * 20
    again = ann.do("roll", paused)
    assert again["turn"]["dice"][1::3] == paused["turn"]["dice"][1::3]
    assert ann.do("hold", again, "idle", positions=[1, 4]) == paused
    assert until(lambda: ann.rank(ann.id, "general")) == row


@pytest.mark.slow
def test_each_service_that_dies_is_started_again(run, guest):
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    game = ann.start()
    for name in ("gateway", "game", "ranking", "store"):
        dead = up.children()[name]
        dead.kill()
        until(lambda name=name, dead=dead: up.children().get(name, dead) != dead)
        until(lambda: is_ready(up.url))
        game = ann.play_turn(game)
    play_out(game, ann)
    assert until(lambda: ann.rank(ann.id, "general"))["game"] == game["id"]
    names = {child.name() for child in up.children().values()}
    assert names >= {"ff-gateway", "ff-game", "ff-ranking"}


@pytest.mark.slow
def test_ctrl_c_during_the_imports_ends_a_command_with_no_traceback(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "def interrupt(event, args):\n"
        "    if event == 'import' and args[0] == 'rich_click':\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(interrupt)"
    )
    done = fivefold("up", "--help", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (2, "Error: Interrupted.\n")


@pytest.mark.slow
def test_ctrl_c_during_a_fork_is_not_lost(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal\n"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))"
    )
    flags = ("--data", tmp_path / "data", "--port", 0)
    done = fivefold("up", *flags, env={"PYTHONPATH": str(tmp_path)}, timeout=60)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, "")


def test_the_embedded_store_is_durable_private_and_has_one_owner(site):
    store = embedded(site.data.parent)
    settings = store.config_get("appendonly", "appendfsync", "maxmemory-policy", "port")
    assert sorted(settings.values()) == ["0", "always", "noeviction", "yes"]
    assert site.children()["store"].net_connections("inet") == []
    assert stat.S_IMODE((site.data / "store").stat().st_mode) == 0o700
    second = fivefold("up", "--data", site.data, "--port", "0")
    assert (second.returncode, "Another Fivefold" in second.stderr) == (2, True)


@pytest.mark.slow
def test_a_deep_data_folder_with_odd_characters_works(run, guest, tmp_path):
    up = run("up", "--data", tmp_path / ("дълга папка #?% " * 7) / "data")
    assert guest(up.url).start()["status"] == "playing"


def test_with_the_store_down_commands_get_503_and_all_recover(run_services, guest, tmp_path):
    with RedisServer(tmp_path / "redis") as redis:
        url = run_services(redis.url)["gateway"].url
        ann = guest(url)
        game = ann.do("roll", ann.start())
        with ann.socket() as open_socket:
            open_socket.ask("auth", token=ann.token)
            redis.kill()
            reply = ann.try_to("roll", game)
            assert (refused(reply), reply.headers["Retry-After"]) == ((503, "unavailable"), "1")
            assert str(redis.port) not in reply.text
            assert open_socket.ask("roll", game=game["id"])["error"]["code"] == "unavailable"
            assert refused(ann.get("/readyz")) == (503, "unavailable")
            assert ann.get("/healthz").status_code == 200
            assert "fivefold_store_up 0.0" in ann.get("/metrics").text
            redis.start()
            until(lambda: is_ready(url))
            assert open_socket.ask("roll", game=game["id"])["game"]["version"] == 3
        play_out(ann.read(f"/v1/games/{game['id']}"), ann)
        assert until(lambda: ann.rank(ann.id, "general"))


def test_a_gateway_without_a_game_service_is_not_ready(run, guest, redis_url):
    ann = guest(run("gateway", "--redis-url", redis_url).url)
    assert refused(ann.get("/readyz")) == (503, "unavailable")
    assert refused(ann.send_command("/v1/games", rules="general")) == (503, "unavailable")


def test_all_three_services_have_metrics(site, guest):
    ann = guest()
    ann.try_to("claim", ann.start())
    wanted = [
        'fivefold_gateway_commands_total{outcome="not_your_turn"}',
        'fivefold_game_commands_total{outcome="not_your_turn"}',
        'fivefold_ranking_entries_total{type="GameStarted"}',
        *("fivefold_gateway_command_seconds_bucket", "fivefold_store_memory_bytes"),
        *('fivefold_queue_depth{partition="3"}', 'fivefold_projection_lag{partition="0"}'),
    ]
    until(lambda: all(name in ann.get("/metrics").text for name in wanted))


def test_a_worker_on_trial_warns_of_a_weak_store_and_serves_its_own_metrics(run, visitor, tmp_path):
    with RedisServer(tmp_path / "redis", "--appendonly", "no") as redis:
        port, trial = free_port(), ("--redis-url", redis.url, "--durability", "None")
        game = run("game", *trial, "--metrics-port", port, "--log-format", "Console")
        until(lambda: "took its share" in game.log_text())
        assert "set appendonly yes" in game.log_text()
        assert not game.log_text().startswith("{")
        assert (
            "fivefold_game_commands_total" in visitor.get(f"http://127.0.0.1:{port}/metrics").text
        )


def test_a_stores_settings_are_fixed_and_a_newer_format_is_refused(run, guest, redis_url):
    zone = {"FIVEFOLD_TIME_ZONE": " europe/sofia "}
    gateway = run("gateway", "--redis-url", redis_url, "--partitions", 2, env=zone)
    assert guest(gateway.url).read("/v1/site")["time_zone"] == "Europe/Sofia"
    for flag, value, fixed in (("--partitions", 3, "2"), ("--time-zone", "UTC", "Europe/Sofia")):
        error = fivefold_json("game", "--redis-url", redis_url, flag, value, exits=2)["error"]
        assert f"created with {flag} {fixed}" in error
    connect(redis_url).hset(keys.META, "format", FORMAT + 1)
    error = fivefold_json("ranking", "--redis-url", redis_url, exits=2)["error"]
    assert f"format {FORMAT + 1}" in error


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["--time-zone", "Mars/Olympus"], "IANA"),
        (["--partitions", "0"], "--partitions"),
        (["--rates", "guests=many"], "NAME=COUNT/SECONDS"),
        (["--smtp-url", "mail.example"], "--smtp-url"),
        (["--redis-url", "http://user:hunter2@127.0.0.1"], "redis://HOST"),
        (["--redis-server", "/bin/true"], "is not Redis"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, args, named):
    done = fivefold("up", "--data", tmp_path, "--port", "0", "--json", *args)
    assert (done.returncode, named in json.loads(done.stdout)["error"]) == (2, True), done.stdout
    assert "hunter2" not in done.stdout + done.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = fivefold("up", "--data", tmp_path, "--port", taken.getsockname()[1])
    assert (done.returncode, "another --host or --port" in done.stderr) == (2, True)


def test_simulate_plays_practice_games_unless_told_otherwise(site, visitor):
    def played(*flags):
        cursor = visitor.read("/v1/results", cursor="latest")["next"]
        assert fivefold_json("simulate", "--url", site.url, "--games", 6, *flags)["games"] == 6
        return visitor.read("/v1/results", cursor=cursor)["items"]

    assert [result["practice"] for result in played()] == [True] * 6
    ranked = played("--ranked")
    assert [result["practice"] for result in ranked] == [False] * 6
    assert len({result["rules"] for result in ranked}) == 5
    assert {len(result["seats"]) for result in ranked} == {1, 2}
