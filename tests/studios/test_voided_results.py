"""The feed of results never gives a voided game, or seat, as a good one."""

import asyncio
from contextlib import aclosing
from itertools import islice

from fivefold.client import Client
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import by_server
from tests.support.games import Dealer
from tests.support.players import Visitor

MARKS = ("voided", "unrated", "disqualified", "counts", "result_counts")


def marks(result):
    return [{k: v for k, v in one.items() if k in MARKS} for one in (result, *result["seats"])]


def test_results_are_marked_by_page_stream_and_client(redis_url, new_site):
    with Dealer(redis_url) as dealer:
        ann, bob = dealer.player(), dealer.player()
        good, void, duel, cut = (dealer.play(ann, bob, totals=[20, 10]).id for _ in range(4))
        for correction in (("void", void), ("void", duel, ann), ("unrate", cut)):
            dealer.run(standings.change(dealer.store, by_server("A test"), *correction))
    no_result = {"result_counts": False}
    out = {"counts": False} | no_result
    expected = {
        good: [{}, {}, {}],
        void: [{"voided": True}, out, out],
        duel: [{}, {"disqualified": True} | out, no_result],
        cut: [{"unrated": True}, no_result, no_result],
    }
    site = new_site("--redis-url", redis_url, only=["gateway"])
    with Visitor(site.url) as visitor, visitor.watch("/v1/results/stream") as stream:
        page = visitor.read("/v1/results", include="events")["items"]
        for results in (page, [result for _, result in islice(stream, 4)]):
            assert {one["game"]: marks(one) for one in results} == expected
    assert [marks(one["events"][-1]) for one in page] == [expected[good]] * 4

    async def voided(method):
        async with Client(site.url) as client, aclosing(method(client)) as results:
            found = [(await anext(results))[0] for _ in expected]
        return {one.game: one.voided for one in found if not one.seats[0].counts}

    for method in (Client.watch_results, Client.watch_results_with_events):
        assert asyncio.run(voided(method)) == {void: True, duel: False}
