"""Who loses a connection or a watch when a gateway has too many."""

import re
import socket
import sys
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from structlog.testing import capture_logs
from websockets.exceptions import ConnectionClosed

from fivefold.api.problems import Refusal
from fivefold_gateway.budget import PROXIES, Budget, Claim
from fivefold_gateway.live.board import BoardTopic, Watched
from fivefold_gateway.reads import boards
from fivefold_gateway.tally import Tally
from tests.support.games import Dealer
from tests.support.players import Visitor, refused
from tests.support.waiting import until

BOARD = "/v1/rankings/general/current/stream"
FEW_FILES = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
from fivefold_ops.cli import main
main()
"""


def connect(budget, address, count=1, *, token=False, watches=0):
    claims = [Claim(address, close=lambda: None, has_token=lambda: token) for _ in range(count)]
    for claim in claims:
        budget.admit(claim)
        for _ in range(watches):
            budget.watch(claim)
    return claims


def still_open(*groups):
    return [sum(claim.is_open for claim in claims) for claims in groups]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-3, 3))))
def test_a_tally_knows_its_largest(changes):
    tally, counts = Tally(), dict.fromkeys("abcd", 0)
    for key, wanted in changes:
        amount = max(wanted, -counts[key])
        tally.add(key, amount)
        counts[key] += amount
        assert tally.total == sum(counts.values())
        assert not tally.total or counts[tally.largest()] == max(counts.values())


def test_the_address_with_most_connections_loses_its_oldest_and_that_is_logged_once():
    budget = Budget(connections=100, watches=100)
    with capture_logs() as logged:
        school, flood = connect(budget, "school", 30), connect(budget, "flood", 500)
        late = connect(budget, "late", 5)
    assert still_open(school, flood[:-65], flood[-65:], late) == [30, 0, 65, 5]
    assert [(line["address"], line["holds"]) for line in logged] == [("flood", 70)]


def test_a_flood_from_a_schools_own_address_spares_its_players_and_newcomers():
    budget = Budget(connections=100, watches=100)
    pupils = connect(budget, "school", 30, token=True)
    flood, newcomer = connect(budget, "school", 500), connect(budget, "school")
    assert still_open(pupils, flood, newcomer) == [30, 69, 1]


def test_a_proxys_own_connections_go_only_when_they_fill_a_quarter():
    budget = Budget(connections=100, watches=100)
    pool = connect(budget, PROXIES, 25)
    for client in range(200):
        connect(budget, f"client {client}")
    assert still_open(pool) == [25]
    assert still_open(pool + connect(budget, PROXIES, 200)) == [26]


def test_the_address_with_most_watches_loses_its_greediest_connection():
    budget = Budget(connections=1000, watches=200)
    modest, greedy = connect(budget, "a", 10, watches=2), connect(budget, "a", watches=70)
    others = connect(budget, "b", 60, watches=1) + connect(budget, "c", 51, watches=1)
    assert still_open(modest, greedy, others) == [10, 0, 111]


def test_one_address_may_hold_half_of_the_watches_and_equals_do_not_push_each_other_out():
    budget = Budget(connections=1000, watches=60)
    school = connect(budget, "school", 10, watches=3)
    with pytest.raises(Refusal, match="rate_limited"):
        connect(budget, "school", watches=1)
    budget.release(school.pop())
    homes = [connect(budget, f"home {number}", watches=3)[0] for number in range(11)]
    with pytest.raises(Refusal, match="rate_limited"):
        connect(budget, "school", watches=1)
    assert still_open(school, homes) == [9, 11]


def test_the_default_budget_takes_5000_subscribers_from_one_address():
    assert still_open(connect(Budget(20_000, 20_000), "office", 5000, watches=2)) == [5000]


def test_a_signal_finds_its_boards_and_very_many_boards_are_polled_less_often(redis_url):
    async def main(store):
        watched, month = Watched(store), boards.resolve(store, "current")
        names = ["general/current", f"general/{month}", "general/2001-01", "yahtzee/current"]
        topics = [BoardTopic(store, watched, name, 20) for name in names]
        assert set(watched.showing(f"general/{month}")) == set(topics[:2])
        assert watched.showing("general/2001-01") == [topics[2]]
        assert topics[2].patience() <= 15
        topics += [BoardTopic(store, watched, "general/2002-01", 1) for _ in range(2996)]
        assert topics[2].patience() == 30
        for topic in topics:
            topic.close()
        assert (watched.count, watched.showing(f"general/{month}")) == (0, [])

    with Dealer(redis_url) as dealer:
        dealer.run(main(dealer.store))


@pytest.fixture
def small_gateway(site, run):
    """It has room for 100 connections and 240 watches, and trusts 127.0.0.1 as a proxy."""
    flags = ("--max-watches", 240, "--trusted-proxies", "127.0.0.1")
    return run("gateway", *site.store, *flags, command=(sys.executable, "-c", FEW_FILES))


def metric(visitor, name, resource):
    pattern = rf'fivefold_gateway_{name}{{resource="{resource}"}} (\S+)'
    return float(re.search(pattern, visitor.get("/metrics").text)[1])


def open_stream(gateway, source, forwarded_for):
    line = socket.create_connection(("127.0.0.1", gateway.port), 30, (source, 0))
    line.sendall(f"GET {BOARD} HTTP/1.1\r\nX-Forwarded-For: {forwarded_for}\r\n\r\n".encode())
    assert line.recv(12) == b"HTTP/1.1 200"
    return line


def warnings_of(gateway):
    lines = [line for line in gateway.log() if line["level"] != "info"]
    return [(line.get("resource"), line.get("address")) for line in lines]


@pytest.mark.parametrize(
    ("source", "blamed"), [("127.0.0.2", "127.0.0.2"), ("127.0.0.1", "203.0.113.9")]
)
def test_more_streams_than_files_lock_nobody_out(small_gateway, guest, source, blamed):
    ann = guest(small_gateway.url)
    game = ann.start()
    with ExitStack() as stack:
        watcher = stack.enter_context(ann.socket())
        assert watcher.ask("watch", game=game["id"], after=game["version"])["ok"]
        for _ in range(250):
            stack.enter_context(open_stream(small_gateway, source, "203.0.113.9"))
        assert guest(small_gateway.url).start()["status"] == "playing"
        ann.do("roll", game)
        assert watcher.push()["event"]["type"] == "DiceRolled"
        assert metric(ann, "budget", "connections") == 100
        assert metric(ann, "shed_total", "connections") >= 150
    assert warnings_of(small_gateway) == [("connections", blamed)]
    until(lambda: metric(ann, "budget_used", "connections") == 2)
    assert metric(ann, "budget_used", "watches") == 0


def test_sockets_behind_a_proxy_are_shed_by_their_clients_addresses(small_gateway):
    def watching(address, count):
        one = stack.enter_context(proxy.socket(additional_headers={"X-Forwarded-For": address}))
        for year in range(2000, 2000 + count):
            assert one.ask("watch", board=f"general/{year}-01")["ok"]
        return one

    with Visitor(small_gateway.url) as proxy, ExitStack() as stack:
        other, greedy = watching("203.0.113.1", 50), watching("2001:db8::1", 120)
        assert greedy.ask("watch", names=True)["error"]["code"] == "rate_limited"
        assert greedy.ask("watch", board="general/2000-01", limit=3)["ok"]
        neighbour = watching("2001:db8::2", 1)
        with pytest.raises(ConnectionClosed, match="1013"):
            while True:
                greedy.receive()
        assert other.ask("ping")["ok"]
        assert neighbour.ask("unwatch", board="general/2000-01")["ok"]
        assert metric(proxy, "budget_used", "watches") == 50
        assert warnings_of(small_gateway) == [("watches", "2001:db8::/64")]

        for _ in range(12):
            watching("203.0.113.7", 10)
        reply = proxy.get(BOARD, headers={"X-Forwarded-For": "203.0.113.7"})
        assert (*refused(reply), reply.headers["Retry-After"]) == (429, "rate_limited", "5")
