"""Several of each service on one store."""

import asyncio
import threading
from urllib.parse import urlsplit

import pytest

from fivefold.client import Client
from tests.faults import checks
from tests.faults.crowd import Crowd
from tests.support.processes import is_ready
from tests.support.relay import Relay
from tests.support.waiting import until

PARTITIONS = 6


def share_of(worker):
    shares = [line["slots"] for line in worker.log() if line["event"] == "took its share"]
    return shares[-1] if shares else []


def spread_evenly(workers):
    """Each service has a few more slots than there are partitions."""
    shares = [share_of(worker) for worker in workers]
    sizes, jobs = [len(share) for share in shares], [job for share in shares for job in share]
    once_each = sorted(jobs) == list(range(len(jobs))) and len(jobs) > 4
    return once_each and max(sizes) - min(sizes) <= 1


@pytest.mark.slow
def test_partitions_move_evenly_as_workers_join_leave_and_die(run, run_services, redis_url):
    store = ("--redis-url", redis_url)
    first = run_services(redis_url, "--partitions", PARTITIONS)
    urls = [first["gateway"].url, run("gateway", *store).url]
    with Crowd(urls) as crowd:
        games = [first["game"], run("game", *store), run("game", *store)]
        rankers = [first["ranking"], run("ranking", *store)]
        until(lambda: spread_evenly(games))
        until(lambda: spread_evenly(rankers))
        crowd.plays_on()

        assert games.pop(0).stop() == 0
        until(lambda: spread_evenly(games))
        crowd.plays_on()

        games.pop().kill()
        rankers.pop(0).kill()
        until(lambda: spread_evenly(games) and spread_evenly(rankers))
        crowd.plays_on()
    assert checks.findings(crowd, urls[0], *store) == []


@pytest.mark.slow
def test_commands_sent_without_waiting_keep_their_order_while_workers_change(
    run, run_services, guest, redis_url
):
    first = run_services(redis_url)
    ann = guest(first["gateway"].url)
    holds = [[number % 5] for number in range(15)]
    with ann.socket() as socket:
        socket.ask("auth", token=ann.token)

        def play_a_burst():
            game = ann.start()["id"]
            socket.send(id="roll", type="roll", game=game)
            for number, positions in enumerate(holds):
                socket.send(id=str(number), type="hold", game=game, positions=positions)
            replies = {reply["id"]: reply for reply in (socket.receive() for _ in [0, *holds])}
            versions = [replies[str(number)]["game"]["version"] for number in range(len(holds))]
            assert versions == list(range(3, 3 + len(holds)))
            assert [event["positions"] for event in ann.events(game)[2:]] == holds
            return True

        second = run("game", "--redis-url", redis_url)
        until(lambda: play_a_burst() and spread_evenly([first["game"], second]), 60)
        first["game"].process.terminate()
        until(lambda: play_a_burst() and spread_evenly([second]), 60)
        play_a_burst()


@pytest.mark.slow
def test_a_rolling_restart_fails_no_command_of_the_python_client(run, run_services, redis_url):
    old = run_services(redis_url)
    rolled_out = threading.Event()

    def roll_out(proxy):
        try:
            new = {name: run(name, "--redis-url", redis_url, wait=False) for name in old}
            until(lambda: share_of(new["game"]) and share_of(new["ranking"]), 90)
            until(lambda: is_ready(new["gateway"].started().url))
            proxy.target = urlsplit(new["gateway"].url).port
            assert [service.stop() for service in old.values()] == [0, 0, 0]
        finally:
            rolled_out.set()

    async def play(url):
        """The client checks each finished game's log against what it was told."""
        async with Client(url) as client:
            await client.join_as_guest()
            last_game = False
            while not last_game:
                last_game = rolled_out.is_set()
                game = await client.start("general")
                while game.status == "playing":
                    rolled = await client.roll(game.id)
                    assert rolled.version == game.version + 1
                    box = next(iter(rolled.turn.options))
                    game = await client.score(game.id, box, cross_off=True)
                    await asyncio.sleep(0.01)
            return game.status

    async def both(proxy):
        players = (play(f"http://127.0.0.1:{proxy.port}") for _ in range(4))
        return await asyncio.gather(asyncio.to_thread(roll_out, proxy), *players)

    with Relay(urlsplit(old["gateway"].url).port) as proxy:
        assert asyncio.run(both(proxy))[1:] == ["finished"] * 4
