"""The oldest Redis and a Valkey work, and an older server is refused."""

import socket
import subprocess
import sys

import pytest

from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer, connect
from tests.support.sites import site_on
from tests.support.tools import tool


@pytest.mark.parametrize(
    ("store", "product", "version"), [("redis-7.0", "Redis", "7.0."), ("valkey", "Valkey", "")]
)
def test_games_are_played_and_outlive_a_killed_server(tmp_path, store, product, version):
    with site_on(store, tmp_path) as site:
        with Crowd([site.url]) as crowd:
            crowd.plays_on()
            site.children()["store"].kill()
            crowd.plays_on()
        assert checks.findings(crowd, site.url, *site.store) == []
        [server] = fivefold_json("status", *site.store)["servers"]
        assert (server["product"], server["version"].startswith(version)) == (product, True)


def test_redis_6_is_refused_before_anything_is_written(tmp_path):
    old, up = tool("redis-6.2"), ("up", "--port", 0, "--data", tmp_path)
    with RedisServer(tmp_path / "redis", server=old) as redis:
        error = fivefold_json(*up, "--redis-url", redis.url, exits=2)["error"]
        assert "is Redis 6.2" in error
        assert "needs Redis 7.0 or Valkey" in error
        assert connect(redis.url).dbsize() == 0
    assert "is not Redis 7.0" in fivefold_json(*up, "--redis-server", old, exits=2)["error"]


def test_a_download_that_stalls_is_given_up(tmp_path):
    program = (
        "import asyncio; from fivefold_ops.embedded import program;"
        "program.FETCH_SECONDS = 1; asyncio.run(program.find_program())"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        proxy = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = {"PATH": "", "HOME": str(tmp_path), "HTTPS_PROXY": proxy}
        done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True)
    assert b"it took over 1 seconds" in done.stderr
