"""What lets an idle site sleep, and what wakes it."""

import asyncio
import math

import pytest

from fivefold import ids
from fivefold.engine import consumer
from fivefold.engine.worker import Worker
from fivefold.features.games import keys, uptime
from fivefold.features.games.aggregate import Games
from fivefold.features.games.commands import Accept, Forfeit, Start, challenge
from fivefold.runtime import metrics, ticks
from fivefold.runtime.tasks import alongside
from fivefold.store import identity
from fivefold.store.errors import StoreDown
from fivefold.store.keys import META
from tests.support.games import Dealer
from tests.support.redis_server import RedisServer, connect


@pytest.mark.parametrize(("now", "left"), [(7.25, 2.75), (10.0, 5.0), (9.999, 5.001)])
def test_a_timer_that_ends_early_is_not_set_for_the_same_tick(monkeypatch, now, left):
    monkeypatch.setattr(ticks.time, "monotonic", lambda: now)
    assert ticks.until_tick(5) == pytest.approx(left)


def test_only_a_running_clock_needs_heartbeats(redis_url):
    with Dealer(redis_url, partitions=1) as dealer:
        ann, bob, home = dealer.player(), dealer.player(), keys.PARTITIONS[0]

        def is_timed():
            known = dealer.run(uptime.read(dealer.store, home))
            return dealer.run(uptime.may_have_clocks(dealer.store, home, known))

        def offer(key, **terms):
            game = ids.game_id(ann, (bob,), key, 1)
            dealer.send(game, ann, challenge(Start("general", (bob,), False, 60), **terms), key)
            return game

        offer("waiting", expires_in=3600, auto_claim=False)
        duel = offer("strict", expires_in=None, auto_claim=True)
        assert not is_timed()
        dealer.send(duel, bob, Accept())
        assert is_timed()
        dealer.send(duel, bob, Forfeit())
        assert not is_timed()

        dealer.send(offer("upgraded", expires_in=None, auto_claim=True), bob, Accept())
        # A store of format 2 lacks this field, and so does a restored one.
        assert connect(redis_url).hdel(home.uptime, uptime.LAST_DUE)
        assert is_timed()


def test_the_first_write_after_a_rest_does_not_reach_an_emptied_store(redis_url):
    with Dealer(redis_url) as dealer:
        store, checks = dealer.store, dealer.store.connection.checks

        async def rest_and_write():
            async with alongside(identity.watch(store)):
                while checks.due_at == math.inf:
                    await store.connection.one(META, "PING")
                connect(redis_url).flushall()
                checks.due_at -= 60
                with pytest.raises(StoreDown, match="lost its data"):
                    await store.connection.one("fivefold:x", "SET", "fivefold:x", 1)

        dealer.run(rest_and_write())
    assert not connect(redis_url).exists("fivefold:x")


def test_a_read_that_lacks_a_queue_ends_soon(tmp_path, monkeypatch):
    socket, blocks = tmp_path / "s", asyncio.Queue()
    monkeypatch.setattr(consumer, "until_tick", lambda period: blocks.put_nowait(period) or 0.01)
    with (
        RedisServer(tmp_path / "redis", "--unixsocket", socket),
        Dealer(f"unix://{socket}", partitions=2) as dealer,
    ):
        store = dealer.store

        class TakingOver(Worker):
            async def locate(self):
                reading.feed(workers)
                await super().locate()

        workers = [TakingOver(store, Games(store, number), "me", 10) for number in range(2)]
        reading = consumer.Consumer(store, workers)

        async def first_blocks():
            reading.feed(workers[:1])
            async with alongside(reading.run()):
                return [await blocks.get(), await blocks.get()]

        of_one, of_both = dealer.run(first_blocks())
    assert of_one < of_both


def test_a_dead_worker_has_no_metrics(tmp_path):
    assert asyncio.run(metrics.read_socket(tmp_path / "game")) == b""
