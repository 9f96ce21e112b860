"""Real processes on a Redis whose clock is stepped by libfaketime."""

import time
from contextlib import closing
from email.utils import parsedate_to_datetime

import pytest

from fivefold import times
from tests.faults.clock_faults import StoreClock
from tests.support.players import Player, play_out
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

pytestmark = pytest.mark.slow
DAY = 86_400


@pytest.fixture
def clock(tmp_path):
    return StoreClock(tmp_path)


@pytest.fixture
def store(tmp_path, clock):
    with RedisServer(tmp_path / "redis", env=clock.env) as server:
        yield ("--redis-url", server.url)


def until_step_is(days, store):
    def status():
        found = fivefold_json("status", *store)
        return round(found["clock_step_seconds"] / DAY) == days and found

    return until(status)


def days_ahead(text):
    return round((times.from_text(text) / 1000 - time.time()) / DAY)


def test_forty_days_ahead_for_a_while_leave_no_trace(run, clock, store):
    up = run("up", *store)
    with closing(Player(up.url)) as ann, closing(Player(up.url)) as bob:
        play_out(ann.start(), ann)
        duel = ann.challenge(bob, turn_seconds=120, auto_claim=True)
        duel = bob.do("accept", duel)
        clock.step(40 * DAY)
        status = until_step_is(40, store)
        assert "has moved ahead by 40 days" in str(status["warnings"])
        until(lambda: "is in doubt" in up.log_text())

        # A command's deadline goes by the store's clock, so play needs a moment to read it again.
        until(lambda: ann.try_to("roll", duel, key="roll").is_success)
        ann.play_turn(ann.read(f"/v1/games/{duel['id']}"))
        assert days_ahead(ann.read(f"/v1/games/{duel['id']}")["turn"]["claims_at"]) == 0
        assert days_ahead(str(parsedate_to_datetime(ann.get("/healthz").headers["date"]))) == 0
        fivefold_json("status", "--wait", *store)
        assert ann.read("/v1/champions/general")["items"] == []

        clock.step(-40 * DAY)
        assert "clock" not in str(until_step_is(0, store)["warnings"])
    assert fivefold_json("audit", *store)["ok"]


def test_a_start_behind_leaves_a_closed_month_alone_until_it_is_accepted(run, clock, store):
    up = run("up", *store)
    with closing(Player(up.url)) as ann:
        play_out(ann.start(), ann)
        up.stop()
        clock.step(40 * DAY)
        until(lambda: days_ahead(fivefold_json("clock", "accept", *store)["now"]) == 40)
        up.start()
        [month] = until(lambda: ann.read("/v1/champions/general")["items"])
        up.stop()

        clock.step(-40 * DAY)
        until_step_is(-40, store)
        up.start()
        play_out(game := ann.start(), ann)
        assert days_ahead(ann.events(game["id"])[-1]["at"]) == 40
        assert ann.read("/v1/champions/general")["items"] == [month]
        assert days_ahead(fivefold_json("clock", "accept", *store)["now"]) == 0
        until_step_is(0, store)
    assert "accept_clock" in str(fivefold_json("actions", *store))
