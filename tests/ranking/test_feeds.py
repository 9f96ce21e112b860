"""FastStream on one server. tests/scaling/test_groups.py has Cluster and Sentinel."""

from faststream.redis.subscriber.usecases import stream_subscriber

from fivefold.engine import feed
from tests.support.feeds import delivers
from tests.support.redis_server import RedisServer, connect
from tests.support.waiting import until


def test_it_delivers_also_after_a_restart_that_lost_the_streams_end(tmp_path):
    socket = tmp_path / "s"
    with RedisServer(tmp_path / "redis", "--unixsocket", socket, "--appendonly", "no") as redis:

        def restart(_stream):
            redis.kill()
            redis.start()

        assert delivers(redis.url.replace("redis", "valkey") + "/3", restart)
        assert delivers(f"unix://{socket}?db=2")


def test_a_subscriber_that_loses_only_its_own_socket_reads_on_at_once(tmp_path, monkeypatch):
    # Neither of the slow ways back is left.
    monkeypatch.setattr(feed, "_LOOKS_PER_CHECK", 3600)
    monkeypatch.setattr(stream_subscriber, "CONSUME_ERROR_BACKOFF_SECONDS", 3600)
    socket = tmp_path / "s"
    with RedisServer(tmp_path / "redis", "--unixsocket", socket) as redis:
        client = connect(redis.url)

        def cut(_stream):
            [reader] = until(lambda: [one for one in client.client_list() if "b" in one["flags"]])
            assert client.client_kill_filter(_id=reader["id"]) == 1

        assert delivers(f"unix://{socket}", cut)
