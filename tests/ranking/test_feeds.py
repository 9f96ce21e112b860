"""FastStream on one server. tests/scaling/test_groups.py has Cluster and Sentinel."""

from tests.support.feeds import delivers
from tests.support.redis_server import RedisServer


def test_it_delivers_also_after_a_restart_that_lost_the_streams_end(tmp_path):
    socket = tmp_path / "s"
    with RedisServer(tmp_path / "redis", "--unixsocket", socket, "--appendonly", "no") as redis:

        def restart(_stream):
            redis.kill()
            redis.start()

        assert delivers(redis.url.replace("redis", "valkey") + "/3", restart)
        assert delivers(f"unix://{socket}?db=2")
