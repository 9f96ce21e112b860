"""What probes and Prometheus get from a process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fivefold.runtime import metrics
from tests.support.players import Visitor
from tests.support.redis_server import free_port
from tests.support.waiting import until


def test_a_worker_is_unhealthy_while_its_event_loop_is_stuck():
    port = free_port()

    async def statuses(probe, thread):
        with metrics.serving(" 127.0.0.1 ", port, patience=1):
            stuck = thread.submit(probe.get, "/healthz").result()
            turning = await asyncio.to_thread(probe.get, "/healthz")
        return stuck.status_code, turning.status_code

    with Visitor(f"http://127.0.0.1:{port}") as probe, ThreadPoolExecutor(1) as thread:
        assert asyncio.run(statuses(probe, thread)) == (503, 200)


def test_up_serves_each_series_once(real_site, guest):
    visitor = guest(real_site.url)

    def page():
        text = visitor.get("/metrics").text
        return "fivefold_game_" in text and "fivefold_ranking_" in text and text

    series = [line.rpartition(" ")[0] for line in until(page).splitlines() if line[0] != "#"]
    assert len(series) == len(set(series))
    assert not [name for name in series if "_created" in name]
    assert {
        'fivefold_gateway_commands_total{outcome="outcome_unknown"}',
        'fivefold_gateway_command_seconds_bucket{le="1.0"}',
        'fivefold_game_batches_total{outcome="refused"}',
        'fivefold_ranking_entries_total{type="GameFinished"}',
    } <= set(series)
