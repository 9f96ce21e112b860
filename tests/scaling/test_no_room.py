"""Too many commands, too little memory, and too little disk."""

import asyncio
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from fivefold.engine import queue
from fivefold.features.games import keys as game_keys
from fivefold.store import keys
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import EmbeddedStore
from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.support import redis_server
from tests.support.players import play_out, refused
from tests.support.redis_server import connect
from tests.support.waiting import until


def turned_away(reply):
    """The reason, if the command was refused as a client can understand."""
    if reply.is_success or reply.status_code == 504:
        return ""
    assert refused(reply) == (503, "unavailable")
    assert int(reply.headers["Retry-After"]) >= 1
    return reply.json()["detail"]


def only_reads_work(player, game):
    until(lambda: turned_away(player.try_to("hold", game, positions=[])))
    assert turned_away(player.try_to("roll", game))
    assert turned_away(player.send_command("/v1/games", rules="general"))
    assert player.read(f"/v1/games/{game['id']}") == game
    assert len(player.events(game["id"])) == game["version"]
    assert player.read("/v1/me")["id"] == player.id
    assert player.read("/v1/rankings/general/all-time")["rules"] == "general"
    with player.watch(f"/v1/games/{game['id']}/stream") as stream:
        assert next(stream)[0] == "1"


@pytest.fixture
def idle_worker(redis_url):
    """It holds a lease, and never catches up."""
    done = threading.Event()

    def renew():
        with connect(redis_url) as store:
            while not done.wait(0.1):
                store.zadd(keys.leases("game"), {"idle": store.time()[0] * 1000 + 4000})

    with ThreadPoolExecutor() as threads:
        threads.submit(renew)
        yield
        done.set()


@pytest.mark.usefixtures("idle_worker")
def test_commands_past_either_bound_get_503_and_are_not_queued(guest, redis_url, new_site):
    store, commands = connect(redis_url), game_keys.PARTITIONS[0].commands
    bounds = ("--partitions", 1, "--max-in-flight", 3)
    ann = guest(new_site("--redis-url", redis_url, *bounds, only=["gateway"]).url)
    until(lambda: "does not answer" in ann.get("/readyz").text)

    def start():
        return ann.send_command("/v1/games", rules="general")

    with store.pipeline() as backlog:
        for _ in range(queue.MAX_QUEUED_BATCHES - store.xlen(commands)):
            backlog.xadd(commands, {"p": ""})
        backlog.execute()
    assert "more commands than it can take" in turned_away(start())
    assert store.xlen(commands) == queue.MAX_QUEUED_BATCHES

    store.xtrim(commands, 0, approximate=False)
    with ann.socket() as socket:
        socket.ask("auth", token=ann.token)
        for number in range(10):
            socket.send(id=str(number), type="start", rules="general")
        assert socket.receive()["error"]["code"] == "unavailable"
        assert "more commands than it can take" in turned_away(start())
    assert sum(int(fields[b"n"]) for _, fields in store.xrange(commands)) <= 3


def test_filling_memory_stops_new_games_then_all_commands_but_no_reads(run, guest, tmp_path):
    up = run("up", "--bots", "off")
    ann, store = guest(up.url), connect(Folder(tmp_path / "data").url())
    running, paused = ann.start(), ann.do("roll", ann.start())
    # Ballast makes the last tenth of the memory roomy enough for a game and its buffers.
    store.setrange("ballast", 60 * 2**20, "x")
    store.config_set("maxmemory", int(store.info("memory")["used_memory"] / 0.93))
    until(lambda: "nearly full" in turned_away(ann.send_command("/v1/games", rules="general")))
    assert "nearly full" in turned_away(ann.post("/v1/guests"))
    assert play_out(running, ann)["status"] == "finished"

    store.config_set("maxmemory", 0)
    store.delete("ballast")
    until(lambda: ann.post("/v1/guests").is_success)
    with Crowd([up.url]) as crowd:
        crowd.plays_on()
        store.config_set("maxmemory", 1)
        only_reads_work(ann, paused)
        assert "memory is full" in turned_away(ann.try_to("roll", paused))
        store.config_set("maxmemory", 0)
        crowd.plays_on()
    assert checks.findings(crowd, up.url, "--data", tmp_path / "data") == []


@contextmanager
def running_here(embedded):
    """The embedded store, supervised by this process. Gives its URL."""
    loop, supervised = asyncio.new_event_loop(), embedded.supervised()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        url = asyncio.run_coroutine_threadsafe(supervised.__aenter__(), loop).result()
        try:
            yield url
        finally:
            asyncio.run_coroutine_threadsafe(supervised.__aexit__(None, None, None), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def test_a_nearly_full_disk_stops_commands_but_no_reads_until_there_is_room(
    run_services, guest, tmp_path, monkeypatch
):
    embedded = EmbeddedStore(tmp_path / "data", redis_server.program(), min_free_disk=1000)
    with running_here(embedded) as store_url:
        services = run_services(store_url)
        url = services["gateway"].url
        ann = guest(url)
        paused, full = ann.do("roll", ann.start()), shutil.disk_usage(tmp_path)._replace(free=999)
        with Crowd([url]) as crowd:
            crowd.plays_on()
            with monkeypatch.context() as patch:
                patch.setattr(shutil, "disk_usage", lambda _: full)
                only_reads_work(ann, paused)
            crowd.plays_on()
        assert checks.findings(crowd, url, "--redis-url", store_url) == []


@pytest.mark.slow
def test_up_starts_on_a_store_that_is_full_and_serves_reads(run, guest, tmp_path):
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    game = ann.do("roll", ann.start())
    connect(Folder(tmp_path / "data").url()).setrange("ballast", 40 * 2**20, "x")
    for limit in (("--min-free-disk", "9000TB"), ("--max-memory", "32MB")):
        up.stop()
        up = run("up", *limit)
        ann.url = ann.base_url = up.url
        only_reads_work(ann, game)
