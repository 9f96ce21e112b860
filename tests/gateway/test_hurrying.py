"""A new best card reaches a watched board without the feed."""

import asyncio

import pytest

from fivefold.engine import subscription
from fivefold.engine.feed import Feed
from fivefold.features.changes import HURRY_CHANNEL
from fivefold.features.games import keys
from fivefold.runtime.tasks import alongside
from fivefold.store.signals import Listener, Listening
from fivefold_gateway.live.board import Watched
from fivefold_gateway.live.hurrying import Hurrying
from tests.support.games import Dealer
from tests.support.players import play_out
from tests.support.waiting import until

LOG = keys.PARTITIONS[0].log.encode()


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url, partitions=1) as opened:
        opened.sends_signals = True
        yield opened


class Signals:
    """A gateway's part in it, which is given each result by hand."""

    def __init__(self, dealer, *boards):
        self._store, watched = dealer.store, Watched(dealer.store)
        for board in boards:
            watched.add(board, object())
        self._hurrying = Hurrying(dealer.store, watched)
        self._results, self._hurries = asyncio.Queue(), asyncio.Queue()
        dealer.run(self._listen())

    async def _listen(self):
        handlers = {
            keys.RESULTS_CHANNEL: self._results.put_nowait,
            HURRY_CHANNEL: self._hurries.put_nowait,
        }
        listener = Listener(self._store.connection, handlers, Listening())
        self._listening = asyncio.create_task(listener.run())
        await listener.listening.wait()

    async def hurries(self):
        """What the next result makes it publish."""
        async with asyncio.timeout(30):
            self._hurrying.take_result(await self._results.get())
            async with alongside(self._hurrying.run()):
                # Its own signal, if any, goes out first, and both share a connection.
                await asyncio.sleep(0)
                await self._store.connection.one(LOG.decode(), "PUBLISH", HURRY_CHANNEL, "end")
            found = []
            while (signal := await self._hurries.get()) != b"end":
                found.append(signal)
            return found


def test_only_a_card_that_may_change_a_watched_board_is_hurried(dealer):
    ann, signals = dealer.player(), Signals(dealer, "general/2026-03", "general/2026-04")
    for total, day, hurried in (
        (20, "2026-03-01", [LOG]),
        (20, "2026-03-02", []),
        (21, "2026-03-03", [LOG]),
        (10, "2026-04-01", [LOG]),
        (25, "2026-05-01", []),
    ):
        dealer.play(ann, totals=(total,), at=day)
        assert dealer.run(signals.hurries()) == hurried, day


def test_a_game_that_is_not_ranked_sends_no_signal(dealer):
    ann, signals = dealer.player(), Signals(dealer, "general/all-time")
    dealer.play(ann, totals=(25,), practice=True)
    dealer.play(ann, totals=(20,))
    assert dealer.run(signals.hurries()) == [LOG]


def test_a_dashboard_gets_a_card_while_the_feed_has_none(new_site, guest, monkeypatch):
    # Without the signal, only a sweep would find the card.
    monkeypatch.setattr(subscription, "_SWEEP_SECONDS", 3600)
    monkeypatch.setattr(Feed, "after", lambda *_: [])
    site = new_site("--partitions", 1, "--delivery", "off")
    ask, ann = site.opened.connection.one, guest(site.url)
    until(lambda: site.run(ask(LOG.decode(), "PUBSUB", "NUMSUB", HURRY_CHANNEL))[1])
    site.settle()
    board = "/v1/rankings/general/all-time"
    with ann.watch(f"{board}/stream") as stream:
        assert next(stream)[1]["total"] == 0
        play_out(ann.start(), ann)
        until(lambda: ann.read(board)["total"])
        assert next(stream)[1]["total"] == 1
