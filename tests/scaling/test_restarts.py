"""What the next start makes of a crash, and what services make of a store that comes back."""

import asyncio
from contextlib import suppress

import psutil
import pytest
from redis.exceptions import RedisError

from fivefold.store.errors import StoreDown
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.server import EmbeddedStore
from fivefold_ops.errors import CannotRun
from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.support import redis_server
from tests.support.players import play_out, refused
from tests.support.processes import fivefold, frozen, is_ready
from tests.support.redis_server import RedisServer, connect
from tests.support.waiting import until

SET = b"*3\r\n$3\r\nSET\r\n$4\r\nkept\r\n$4\r\ntorn\r\n"
MULTI, EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"
TORN_ENDS = {
    "a short command": SET[:-5],
    "half a commit": MULTI + SET,
    "half a commit, then a short command": MULTI + SET + SET[:-9],
    "zeros": bytes(4096),
    "zeros in the last argument": SET[:-4] + bytes(4),
    "half a commit, then zeros": MULTI + SET + EXEC[:6] + bytes(4096),
    "rubbish": b"\xfe\x01 old blocks \r\n*$" * 50,
}


def tear(data, end):
    journal = max(Folder(data).journal.glob("*.incr.aof"))
    with journal.open("ab") as file:
        file.write(end)
    return journal


def embedded_in(data):
    return EmbeddedStore(data, redis_server.program())


def ask_embedded(data, *request):
    async def ask():
        async with embedded_in(data).supervised() as url:
            with connect(url) as store:
                return store.execute_command(*request)

    return asyncio.run(ask())


def test_after_sigkill_and_a_torn_end_up_starts_with_every_acknowledged_move(run, tmp_path):
    up, data = run("up", "--bots", "off"), tmp_path / "data"
    with Crowd([up.url]) as crowd:
        crowd.plays_on()
        # A gateway that takes its time to stop must not keep the port from the next `up`.
        gateway = up.children()["gateway"]
        gateway.suspend()
        try:
            up.kill()
            up.start()
        finally:
            with suppress(psutil.NoSuchProcess):
                gateway.kill()
        crowd.plays_on()

        # As in a power cut, nothing gets to shut down.
        children = up.children().values()
        with frozen(up.process):
            for process in children:
                process.kill()
            up.kill()
        until(lambda: not Folder(data).running_url())
        tear(data, TORN_ENDS["half a commit, then zeros"])
        up.start()
        crowd.plays_on()
    assert checks.findings(crowd, up.url, "--data", data) == []
    assert "cut a torn end" in up.log_text()


@pytest.mark.parametrize("end", TORN_ENDS.values(), ids=TORN_ENDS)
def test_a_torn_end_is_dropped_whole_and_later_writes_last(tmp_path, end):
    commit = "redis.call('APPEND', KEYS[1], 's'); return redis.call('APPEND', KEYS[1], 't')"
    ask_embedded(tmp_path, "SET", "kept", "safe")
    tear(tmp_path, end)
    assert ask_embedded(tmp_path, "EVAL", commit, 1, "kept") == 6
    assert ask_embedded(tmp_path, "GET", "kept") == b"safest"


def test_damage_with_commands_after_it_is_left_for_the_operator(tmp_path):
    ask_embedded(tmp_path, "SET", "kept", "safe")
    journal = tear(tmp_path, bytes(100) + SET)
    damaged = journal.read_bytes()
    with pytest.raises(CannotRun, match="append only file"):
        ask_embedded(tmp_path, "PING")
    assert journal.read_bytes() == damaged


@pytest.mark.slow
def test_a_store_that_hangs_or_is_loading_gives_503_and_services_recover(
    run_services, guest, tmp_path
):
    with RedisServer(tmp_path / "redis") as redis:
        url = run_services(redis.url)["gateway"].url
        ann = guest(url)
        game = ann.start()
        with ann.socket() as socket:
            socket.ask("auth", token=ann.token)

            def all_is_refused():
                assert refused(ann.try_to("roll", game)) == (503, "unavailable")
                assert refused(ann.get(f"/v1/games/{game['id']}")) == (503, "unavailable")
                until(lambda: socket.ask("claim", game=game["id"])["error"]["status"] == 503)
                assert not is_ready(url)

            with frozen(redis.process):
                all_is_refused()
            until(lambda: is_ready(url))

            _restart_loading_slowly(redis, delay_us=1000)
            until(lambda: "loading" in ann.get("/v1/me").text)
            all_is_refused()
            connect(redis.url).config_set("key-load-delay", 0)
            until(lambda: is_ready(url), 60)
            assert socket.ask("roll", game=game["id"])["game"]["version"] == 2
        play_out(ann.read(f"/v1/games/{game['id']}"), ann)
        assert until(lambda: ann.rank(ann.id, "general"))


@pytest.mark.slow
def test_a_service_that_starts_while_its_store_loads_takes_it_for_down(tmp_path):
    async def serve():
        async with open_store(StoreSettings(redis.url, wait_replicas=0), serving=True):
            pass

    with RedisServer(tmp_path / "redis") as redis:
        _restart_loading_slowly(redis, delay_us=300)
        until(lambda: _loading(redis))
        with pytest.raises(StoreDown):
            asyncio.run(serve())
        connect(redis.url).config_set("key-load-delay", 0)


def _restart_loading_slowly(redis, delay_us):
    with connect(redis.url).pipeline(transaction=False) as filler:
        for number in range(30_000):
            filler.set("filler", number)
        filler.execute()
    redis.kill()
    redis.settings = ("--key-load-delay", str(delay_us))
    redis.start(wait=False)


def _loading(redis):
    with suppress(RedisError):
        return connect(redis.url).info()["loading"]


@pytest.mark.slow
def test_a_store_that_lost_its_last_writes_goes_on_from_an_earlier_whole_move(
    run_services, guest, tmp_path
):
    """As after a failover to a replica that was behind."""
    with RedisServer(tmp_path / "redis") as redis:
        url = run_services(redis.url)["gateway"].url
        ann = guest(url)
        kept = ann.do("roll", ann.start())
        [journal] = redis.folder.glob("appendonlydir/*.incr.aof")
        replicated = journal.read_bytes()
        ann.play_turn(ann.play_turn(kept))
        redis.kill()
        journal.write_bytes(replicated)
        redis.start()
        until(lambda: is_ready(url))

        assert ann.read(f"/v1/games/{kept['id']}") == kept
        assert ann.do("roll", kept)["version"] == kept["version"] + 1
        play_out(ann.read(f"/v1/games/{kept['id']}"), ann)
        assert until(lambda: ann.rank(ann.id, "general"))["game"] == kept["id"]
        assert fivefold("audit", "--redis-url", redis.url).returncode == 0
