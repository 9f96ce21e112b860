from itertools import islice

from fivefold.features.games import keys
from fivefold.rules import RULES
from tests.support.games import Dealer
from tests.support.players import Visitor, refused


def test_results_are_filtered_and_bring_their_events_by_page_stream_and_socket(studio, guest):
    ann = guest()
    ended = [ann.do("forfeit", ann.start(rules)) for rules in ("yahtzee", "general") * 3]
    since = ann.events(ended[2]["id"])[-1]["at"]
    wanted = [ann.events(game["id"]) for game in ended[2::2]]
    wanted = [events[-1] | {"events": events} for events in wanted]
    query = {"include": "events", "rules": "Yahtzee, yahtzee official", "since": since}

    first = ann.read("/v1/results", limit=1, **query)
    second = ann.read("/v1/results", cursor=first["next"], **query)
    assert first["items"] + second["items"] == wanted
    assert ann.read("/v1/results", cursor=second["next"], **query)["items"] == []
    assert "events" not in ann.read("/v1/results")["items"][0]

    with ann.watch(f"/v1/results/stream?include=events&rules=yahtzee&since={since}") as stream:
        assert [result for _, result in islice(stream, 2)] == wanted
    with ann.socket() as socket:
        assert socket.ask("watch", results=True, cursor=first["next"], **query)["ok"]
        assert socket.push()["result"] == wanted[1]
        ann.do("forfeit", ann.start("general"))
        later = ann.do("forfeit", ann.start("yahtzee"))
        assert socket.push()["result"]["game"] == later["id"]
    for bad in ({"rules": "poker"}, {"since": "soon"}, {"include": "names"}):
        assert refused(ann.get("/v1/results", params=bad)) == (400, "invalid_request")


def test_a_damaged_game_comes_without_its_events_and_holds_up_no_other(redis_url, new_site):
    with Dealer(redis_url) as dealer:
        ann = dealer.player()
        damaged, *_ = [dealer.play(ann, rules=rules).id for rules in RULES]
        dealer.ask("XDEL", keys.partition_of(damaged).stream(damaged), "0-3")
    with Visitor(new_site("--redis-url", redis_url).url) as visitor:
        found = visitor.read("/v1/results", include="events", rules=list(RULES))["items"]
    assert [bool(one.get("events")) for one in found] == [False] + [True] * (len(RULES) - 1)
