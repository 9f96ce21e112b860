"""Server-sent events, and the lists that they follow."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.players import Visitor, ok, play_out
from tests.support.redis_server import connect
from tests.support.site import Site
from tests.support.sites import CHOSEN_STORE, store_of
from tests.support.waiting import until


def first(stream, wanted):
    return next(data for _, data in stream if wanted(data))


def test_a_games_stream_gives_each_event_once_and_resumes(guest, visitor):
    ann = guest()
    game = ann.play_turn(ann.start())
    path = f"/v1/games/{game['id']}/stream"
    with visitor.watch(path) as stream:
        seen = [next(stream) for _ in range(3)]
        ann.do("roll", game)
        seen.append(next(stream))
    game = ann.play_turn(game | {"turn": ann.read(f"/v1/games/{game['id']}")["turn"]})
    with visitor.watch(path, **{"Last-Event-ID": seen[-1][0]}) as stream:
        play_out(game, ann)
        seen += stream
    events = ann.events(game["id"])
    assert seen == [(str(event["version"]), event) for event in events]
    assert visitor.get(path, headers={"Last-Event-ID": seen[-1][0]}).status_code == 204


def test_a_dashboard_sees_the_board_change(guest, new_site):
    own = new_site()
    ann = guest(own.url)
    with ann.watch("/v1/rankings/yahtzee/current/stream") as stream:
        assert next(stream)[1]["items"] == []
        game = play_out(ann.start("yahtzee"), ann)
        [row] = next(stream)[1]["items"]
        assert (row["rank"], row["game"], row["player"]["guest"]) == (1, game["id"], True)
        ann.register("Антония")
        [row] = next(stream)[1]["items"]
        assert (row["player"]["name"], row["player"]["guest"]) == ("Антония", False)


@pytest.fixture
def quiet_site(tmp_path):
    """On the shared site, other tests' strict clocks end games at any time."""
    with store_of(CHOSEN_STORE, tmp_path) as (flags, _), Site(tmp_path, *flags) as site:
        yield site


def test_the_results_feed_has_every_finished_game_once(quiet_site, guest):
    ann, visitor = guest(quiet_site.url), guest(quiet_site.url)
    cursor = start = visitor.read("/v1/results", cursor="latest")["next"]
    games = [ann.start() for _ in range(60)]
    finished = [ann.do("forfeit", game)["id"] for game in games[:9]]
    paged = []
    while (page := visitor.read("/v1/results", cursor=cursor, limit=2))["items"]:
        paged, cursor = paged + page["items"], page["next"]
    assert sorted(paged, key=lambda event: finished.index(event["game"])) == [
        ann.events(game)[-1] for game in finished
    ]
    assert [event["at"] for event in paged] == sorted(event["at"] for event in paged)

    with visitor.watch(f"/v1/results/stream?cursor={start}") as stream:
        seen = [next(stream) for _ in range(4)]
    with visitor.watch("/v1/results/stream", **{"Last-Event-ID": seen[-1][0]}) as stream:
        seen += [next(stream) for _ in range(5)]
        ann.do("forfeit", games[-1])
        assert next(stream)[1]["game"] == games[-1]["id"]
    assert [event for _, event in seen] == paged


def test_my_stream_gives_a_snapshot_then_changes(guest, site):
    ann, bob = guest(), guest()
    solo = bob.start()
    site.settle()
    with bob.watch("/v1/me/stream") as stream:
        snapshot = next(stream)[1]
        assert (snapshot["type"], snapshot["games"]) == ("snapshot", [solo])
        game = ann.challenge(bob)
        inbox = first(stream, lambda change: change["type"] == "inbox")["inbox"]
        assert (inbox["unread"], inbox["items"][0]["player"]["id"]) == (1, ann.id)
        ann.play_turn(bob.do("accept", game))
        # A command's reply leaves out `claimable_at`.
        mine = bob.read(f"/v1/games/{game['id']}")
        assert first(stream, lambda change: change.get("game") == mine)
        ok(bob.post("/v1/me/inbox/read"))
        assert first(stream, lambda change: change["type"] == "inbox")["inbox"]["unread"] == 0


def test_signing_out_ends_that_sessions_streams(guest):
    ann = guest()
    with ann.watch("/v1/me/stream") as stream:
        next(stream)
        ok(ann.delete("/v1/sessions/current"))
        assert list(stream) == []


def test_the_inbox_tells_what_others_did_and_counts_the_unread(guest, site):
    ann, bob = guest(), guest()
    bob.do("decline", ann.challenge(bob))
    bob.do("forfeit", bob.do("accept", ann.challenge(bob)))
    bob.challenge(ann)
    site.settle()
    inbox = ann.read("/v1/me/inbox")
    assert inbox["unread"] == 4
    kinds = [item["kind"] for item in inbox["items"]]
    assert kinds == ["challenged", "finished", "accepted", "declined"]
    ok(ann.post("/v1/me/inbox/read", json={"up_to": inbox["items"][1]["id"]}))
    assert ann.read("/v1/me")["unread"] == 1
    top = ann.read("/v1/me/inbox", limit=3)
    rest = ann.read("/v1/me/inbox", cursor=top["next"])
    assert [item["read"] for item in top["items"] + rest["items"]] == [False, True, True, True]
    assert rest["next"] is None


def test_my_games_are_paged_newest_first(guest, site):
    ann = guest()
    games = [ann.start() for _ in range(5)]
    ann.do("forfeit", games[2])
    site.settle()
    assert len(ann.read("/v1/me/games", status="active")["items"]) == 4
    assert len(ann.read("/v1/me/games", status="ended")["items"]) == 1
    found, cursor = [], ""
    while cursor is not None:
        page = ann.read("/v1/me/games", limit=2, cursor=cursor)
        found, cursor = found + page["items"], page["next"]
    newest_first = sorted(games, key=lambda game: (game["created_at"], game["id"]), reverse=True)
    assert [game["id"] for game in found] == [game["id"] for game in newest_first]


def test_many_subscribers_need_no_more_store_connections_and_miss_nothing(
    guest, redis_url, new_site
):
    url = new_site("--redis-url", redis_url, only=["game", "gateway"]).url
    ann, store = guest(url), connect(redis_url)
    game = ann.start()
    before = len(store.client_list())
    with Visitor(url) as visitor, ExitStack() as stack:
        path = f"/v1/games/{game['id']}/stream?after=1"
        streams = [stack.enter_context(visitor.watch(path)) for _ in range(50)]
        assert len(store.client_list()) <= before + 1
        store.client_kill_filter(_type="pubsub")
        until(lambda: ann.try_to("forfeit", game, "k").is_success)
        for stream in streams:
            assert [event["type"] for _, event in stream] == ["PlayerForfeited", "GameFinished"]
    until(lambda: "fivefold_gateway_subscribers 0.0" in ann.get("/metrics").text)


def test_a_subscriber_who_reads_nothing_is_dropped(guest, new_site):
    gateway = new_site("--send-timeout", 1)
    ann = guest(gateway.url)
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(("127.0.0.1", urlsplit(gateway.url).port))
        deaf.sendall(b"GET /v1/results/stream HTTP/1.1\r\nHost: x\r\n\r\n")
        until(lambda: "fivefold_gateway_subscribers 1.0" in ann.get("/metrics").text)
        for _ in range(40):
            ann.do("forfeit", ann.start())
        until(lambda: "fivefold_gateway_subscribers 0.0" in ann.get("/metrics").text)
        peers = [one.raddr for one in psutil.Process().net_connections("tcp")]
        assert deaf.getsockname() not in peers
