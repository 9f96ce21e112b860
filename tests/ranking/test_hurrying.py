"""A new best card reaches the boards without the feed."""

import asyncio

import pytest

from fivefold.engine.feed import Feed
from fivefold.engine.subscription import Follower
from fivefold.features.boards.rows import BOARDS
from fivefold.features.games import history
from fivefold.features.games.keys import RESULTS_CHANNEL
from fivefold.store.signals import Listener, Listening
from fivefold_ranking.hurrying import Hurrying
from fivefold_ranking.projector import Projector
from tests.support.games import Dealer


class PausedFeed(Feed):
    def after(self, log, checkpoint):
        return []


class Ranking:
    """The boards' follower of a site's only log. Its steps are taken by hand."""

    def __init__(self, dealer):
        store, self._dealer = dealer.store, dealer
        [log] = history.logs(store)
        follower = Follower(store, PausedFeed(store), log, Projector(store, BOARDS, log))
        self.job, self._signals = follower.job(), asyncio.Queue()
        self._hurrying = Hurrying(store, {log.stream: follower})

    async def start(self):
        handlers, listening = {RESULTS_CHANNEL: self._signals.put_nowait}, Listening()
        listener = Listener(self._dealer.store.connection, handlers, listening)
        self._listening = asyncio.create_task(listener.run())
        await listening.wait()
        await self.job.step()
        return self

    async def take_signal(self):
        """Gives whether the next signal woke the job, and how many entries its step took in."""
        self.job.woken.clear()
        self._hurrying.take(await asyncio.wait_for(self._signals.get(), 30))
        return self.job.woken.is_set(), (await self.job.step()).done


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url, partitions=1) as opened:
        opened.sends_signals = True
        yield opened


def test_only_a_card_that_may_change_a_board_is_hurried(dealer):
    ann, ranking = dealer.player(), dealer.run(Ranking(dealer).start())

    dealer.play(ann, totals=(20,), at="2026-03-01")
    assert dealer.run(ranking.take_signal()) == (True, 2)
    assert dealer.board("general/all-time") == [(ann, 20)]

    dealer.play(ann, totals=(20,), at="2026-03-02")
    assert dealer.run(ranking.take_signal()) == (False, 0)

    dealer.play(ann, totals=(10,), at="2026-04-01")
    assert dealer.run(ranking.take_signal()) == (True, 4)
    assert dealer.board("general/2026-04") == [(ann, 10)]


def test_a_game_that_is_not_ranked_sends_no_signal(dealer):
    ann, ranking = dealer.player(), dealer.run(Ranking(dealer).start())
    dealer.play(ann, totals=(25,), practice=True)
    dealer.play(ann, totals=(20,))
    assert dealer.run(ranking.take_signal()) == (True, 4)
