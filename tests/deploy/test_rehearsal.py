"""The compose file's services at work, behind the real Caddyfile."""

import http.client
import itertools
import json
import re
from contextlib import contextmanager

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy import monitoring
from tests.deploy.files import SERVICES
from tests.deploy.rehearsal import Rehearsal
from tests.support.players import Visitor, ok, play_out, refused
from tests.support.postgres import run_sql
from tests.support.tables import share_tables
from tests.support.waiting import until

GUESTS_PER_ADDRESS = 20


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    share_tables(folder / "data")
    variables = {
        "STORE_PASSWORD": "5a",
        "ARCHIVE_PASSWORD": "6b",
        "FIVEFOLD_ARCHIVE_AFTER": "0",
        "FIVEFOLD_RATES": f"guests={GUESTS_PER_ADDRESS}/3600",
    }
    with Rehearsal(folder, **variables) as rehearsal:
        yield rehearsal.up()


@pytest.fixture
def visitor(stack):
    with Visitor(stack.proxy.url) as nobody:
        yield nobody


@pytest.fixture
def guest(guest, stack):
    return lambda url=stack.proxy.url: guest(url)


@pytest.fixture
def site(stack):
    """In place of the `fivefold up` that `guest` would start."""
    return stack.proxy


@contextmanager
def stopped(*containers):
    codes = [container.stop() for container in containers]
    try:
        assert set(codes) == {0}
        yield
    finally:
        for container in containers:
            container.start()
        for container in containers:
            until(container.is_healthy, 90)


def samples(service):
    with Visitor(service.url) as scraper:
        text = scraper.get("/metrics").raise_for_status().text
    return [one for family in text_string_to_metric_families(text) for one in family.samples]


def total(service, name):
    return sum(one.value for one in samples(service) if one.name == name)


def commands_taken(stack):
    return [total(gateway, "fivefold_gateway_commands_total") for gateway in stack.pool]


def test_a_bot_plays_a_duel_at_the_published_gateway(stack, guest):
    ann = guest(stack.services["gateway"].url)
    bot = ann.read("/v1/bots")["items"][0]["id"]
    game = ok(ann.send_command("/v1/challenges", rules="general", opponents=[bot]))

    def advance():
        now = ann.read(f"/v1/games/{game['id']}")
        if now["turn"] and now["turn"]["player"] == ann.id and not now["seats"][0]["card"]:
            ann.play_turn(now)
        return now["seats"][1]["card"]

    until(advance, 90, "the bot to fill a box")


def test_a_game_goes_through_both_gateways_and_onto_the_board(stack, guest):
    before, ann = commands_taken(stack), guest()
    game = play_out(ann.start(), ann)
    assert until(lambda: ann.rank(ann.id, "general"))["game"] == game["id"]
    assert all(now > then for now, then in zip(commands_taken(stack), before, strict=True))


def test_ended_games_move_to_the_archive_and_play_goes_on_without_it(stack, guest):
    gateway = stack.services["gateway"]
    ann = guest(gateway.url)

    def is_all_archived():
        return total(gateway, "fivefold_archive_up") > total(gateway, "fivefold_archive_waiting")

    first = play_out(ann.start(), ann)
    until(is_all_archived)
    with stopped(stack.archive):
        assert refused(ann.get(f"/v1/games/{first['id']}")) == (503, "unavailable")
        second = play_out(ann.start(), ann)
        assert total(gateway, "fivefold_archive_up") == 0
        assert all(service.is_healthy() for service in stack.services.values())
    until(is_all_archived)
    assert total(gateway, "fivefold_archived_games") >= 2
    assert [ann.read(f"/v1/games/{game['id']}") for game in (first, second)] == [first, second]

    url = f"postgresql://fivefold:6b@127.0.0.1:{stack.archive.port}/fivefold"
    assert run_sql(url, "SELECT count(*) FROM seats WHERE player = $1", ann.id) == [(2,)]


def test_each_move_reaches_a_stream_and_a_socket_before_the_next_is_made(visitor, guest):
    ann = guest()
    game = ann.start()
    path, browser = f"/v1/games/{game['id']}/stream", {"Accept-Encoding": "gzip"}
    with visitor.watch(path, **browser) as events, visitor.socket() as socket:
        assert next(events)[1]["type"] == "GameStarted"
        assert socket.ask("auth", token=ann.token)["ok"]
        assert socket.ask("watch", game=game["id"], after=1)["ok"]
        for _ in range(3):
            dice = socket.ask("roll", game=game["id"])["game"]["turn"]["dice"]
            assert next(events)[1]["dice"] == socket.push()["event"]["dice"] == dice


def test_the_web_client_is_compressed_and_cached(visitor):
    assert "<html" in visitor.get("/").text
    first = visitor.get("/static/js/app.js", headers={"Accept-Encoding": "gzip"})
    assert first.headers["Content-Encoding"] == "gzip"
    known = {"Accept-Encoding": "gzip", "If-None-Match": first.headers["ETag"]}
    assert visitor.get("/static/js/app.js", headers=known).status_code == 304


@pytest.mark.parametrize(
    "path",
    [
        *("/metrics", "/metrics/", "//metrics", "/%6detrics", "/%20metrics", "/v1/../metrics"),
        *(
            "/console",
            "//console",
            "/v1/admin/actions",
            "/v1//admin/actions",
            "/v1/%61dmin/actions",
        ),
    ],
)
def test_metrics_and_the_console_are_not_public(stack, path):
    # httpx would tidy the path before sending it.
    connection = http.client.HTTPConnection(stack.proxy.url.removeprefix("http://"), timeout=30)
    connection.request("GET", path)
    with connection.getresponse() as reply:
        assert (reply.status, json.load(reply)["code"]) == (404, "not_found")
    connection.close()


def test_limits_go_by_the_address_that_the_proxy_saw(stack):
    claims = (f"198.51.100.{number}" for number in itertools.count(1))

    def join(address, url, times):
        with httpx.Client(transport=httpx.HTTPTransport(local_address=address, verify=False)) as at:
            return [
                at.post(f"{url}/v1/guests", headers={"X-Forwarded-For": next(claims)}).status_code
                for _ in range(times)
            ]

    limited = [201] * GUESTS_PER_ADDRESS + [429]
    assert join("127.0.0.11", stack.proxy.url, len(limited)) == limited
    assert join("127.0.0.12", stack.proxy.url, 1) == [201]
    assert join("127.0.0.11", stack.pool[0].url, 1) == [429]


def test_play_goes_on_with_one_gateway_and_is_refused_clearly_with_none(stack, guest):
    ann, (one, other) = guest(), stack.pool
    with stopped(one):
        assert play_out(ann.start(), ann)["status"] == "finished"
        with stopped(other):
            assert not other.passes_check()
            assert refused(ann.post("/v1/games")) in [
                (503, "unavailable"),
                (504, "outcome_unknown"),
            ]


def test_without_game_workers_a_gateway_is_unhealthy_but_passes_its_kubernetes_probes(stack):
    gateway, game = stack.services["gateway"], stack.services["game"]
    with stopped(game), Visitor(gateway.url) as reader:
        assert not game.passes_check()
        until(lambda: not gateway.passes_check())
        assert reader.read("/healthz")["status"] == "ok"
        assert reader.read("/v1/rankings/general/all-time")["rules"] == "general"
    until(lambda: all(one.is_healthy() for one in (gateway, *stack.pool)))


@pytest.fixture
def served(stack, guest):
    """Each series that Prometheus would scrape, once a game has been played."""
    ann = guest(stack.services["gateway"].url)
    play_out(ann.start(), ann)
    until(lambda: ann.rank(ann.id, "general"))
    found = []
    for name in SERVICES:
        target = {"job": f"fivefold-{name}", "instance": name}
        found += [(one.name, one.labels | target) for one in samples(stack.services[name])]
        found.append(("up", target))
    return found


def test_alerts_and_their_tests_name_only_series_that_are_served(served, tmp_path):
    expressions = [rule["expr"] for rule in monitoring.alerts()]
    inputs = [one["series"] for test in monitoring.alert_tests() for one in test["input_series"]]
    selectors = {one for text in expressions for one in monitoring.selectors(text)}
    assert len(selectors) > 10
    monitoring.assert_each_has_a_result(selectors, served, tmp_path)
    shapes = {(name, frozenset(labels) - {"job", "instance"}) for name, labels in served}
    for series in inputs:
        labels = frozenset(re.findall(r"(\w+)=", series)) - {"job", "instance"}
        assert (series.partition("{")[0], labels) in shapes


def test_every_dashboard_query_has_a_result(served, tmp_path):
    queries = monitoring.dashboard_queries()
    assert len(queries) > 20
    monitoring.assert_each_has_a_result(queries, served, tmp_path)
    for wrong in ("fivefold_queue_length", 'fivefold_workers{service="games"}', "sum(up"):
        with pytest.raises(AssertionError):
            monitoring.assert_each_has_a_result([wrong], served, tmp_path)
