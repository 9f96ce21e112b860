"""Tournaments on a real site, through the API, the command line and the client."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from itertools import chain

import pytest

from fivefold import times
from fivefold.client import Client
from fivefold.features.tournaments import history, use_cases
from fivefold.features.tournaments.commands import Report
from fivefold_game.service import sending_with_stand_in
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import Visitor, ok, refused
from tests.support.processes import fivefold, fivefold_json
from tests.support.receiver import Receiver
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

TERMS = {"name": "Friday cup", "rules": "general", "format": "swiss", "turn_seconds": 600}


class Cup:
    def __init__(self, host, players, **terms):
        self.host, self.players = host, {player.id: player for player in players}
        self.id = ok(host.post("/v1/tournaments", json=TERMS | terms))["id"]
        self.path = f"/v1/tournaments/{self.id}"
        for player in players:
            ok(player.post(f"{self.path}/join"))

    def read(self):
        return self.host.read(self.path)

    def start(self):
        ok(self.host.post(f"{self.path}/start"))
        return self

    def round(self, number):
        return until(lambda: self.read()["rounds"][number - 1 :])[0]

    def play(self, number):
        """Whoever joined later gives up, after one throw."""
        for pairing in self.round(number):
            if pairing["game"]:
                game, order = {"id": pairing["game"]}, list(self.players)
                self.players[pairing["players"][0]].do("roll", game)
                self.players[max(pairing["players"], key=order.index)].do("forfeit", game)

    def end(self):
        until(lambda: self.read()["ending"])
        return self.read()


@pytest.fixture
def host(guest):
    return guest().register()


def test_a_round_robin_runs_past_blocks_is_rated_and_a_void_takes_the_title(site, guest, host):
    ann, bob, eve = players = [guest() for _ in range(3)]
    ok(ann.put(f"/v1/me/blocks/{bob.id}"))
    with Receiver(site.store, "--events", "RoundStarted,TournamentFinished") as receiver:
        cup = Cup(host, players, format=" Round-Robin ").start()
        with host.watch(f"{cup.path}/stream") as stream:
            for number in (1, 2, 3):
                cup.play(number)
            streamed = [event for _, event in stream]
        assert streamed == host.read(f"{cup.path}/events")["items"]
        receiver.gets("RoundStarted", tournament=cup.id, round=3)
        receiver.gets("TournamentFinished", tournament=cup.id, winner=ann.id)
        fivefold_json("webhook", "remove", receiver.id, *site.store)
    ended = cup.end()
    assert [(one["player"]["id"], one["points"]) for one in ended["standings"]] == [
        *((ann.id, 3), (bob.id, 2), (eve.id, 1))
    ]
    until(lambda: ann.read("/v1/me").get("ratings", {}).get("general", {}).get("games") == 2)
    [won] = until(lambda: host.read(f"/v1/players/{ann.id}").get("cups"))
    assert won["name"] == "Friday cup"

    game = next(
        one["game"] for one in chain(*ended["rounds"]) if one["game"] and ann.id == one["winner"]
    )
    with Operator(site.url, site.store) as admin:
        admin.do("void", "games", game)
        after = cup.read()
        assert (after["winner"], after["standings"][0]["points"]) == (None, 2)
        assert [one["game"] for one in chain(*after["rounds"]) if one["voided"]] == [game]
        assert not host.read(f"/v1/players/{ann.id}").get("cups")
        admin.do("unvoid", "games", game)
        admin.do("rename", "tournaments", cup.id, name="<b>Cup</b>")
    assert cup.read() == ended | {"name": "<b>Cup</b>"}
    assert "Friday" not in host.get(f"{cup.path}/events").text
    assert fivefold_json("audit", "--tournament", cup.id, *site.store)["games"] == 3
    assert "Round 3: " in fivefold("history", cup.id.upper(), *site.store).stdout


def test_the_rest_go_on_when_players_leave_miss_a_game_or_are_banned_or_erased(site, guest, host):
    players = [guest() for _ in range(5)]
    leaver, banned, erased, *rest = players
    with Operator(site.url, site.store) as admin:
        cup = Cup(host, players, rounds=5, turn_seconds=1).start()
        ok(leaver.post(f"{cup.path}/leave"))
        admin.do("ban", "players", banned.id)
        admin.do("erase", "players", erased.id)
    ended = cup.end()
    assert ended["ending"] == "too_few_players"
    assert {one["player"]["id"] for one in ended["standings"] if not one["out"]} == {
        one.id for one in rest
    }
    assert ended["winner"]["id"] in {one.id for one in rest}
    assert refused(leaver.post(f"{cup.path}/join")) == (409, "not_open")
    assert fivefold_json("audit", "--tournament", cup.id, *site.store)["ok"]


def test_a_banned_player_keeps_nobody_out_of_a_full_one(site, guest, host):
    *players, late = [guest() for _ in range(33)]
    cup = Cup(host, players, format="round_robin")
    assert refused(late.post(f"{cup.path}/join")) == (409, "tournament_full")
    with Operator(site.url, site.store) as admin:
        admin.do("ban", "players", players[0].id)
    assert ok(late.post(f"{cup.path}/join"))["entrants"] == 32


def test_it_starts_at_its_time_or_is_called_off(site, guest, host):
    players = [guest(), guest()]
    soon = times.to_text(int(time.time() * 1000) + 6000)
    full, lone = Cup(host, players, starts_at=soon), Cup(host, players[:1], starts_at=soon)
    assert lone.end()["ending"] == "too_few_players"
    assert host.read(f"/v1/games/{full.round(1)[0]['game']}")["auto_claim"]
    fivefold_json("tournament", "cancel", full.id, "--reason", "A test", *site.store)
    assert (full.end()["status"], full.end()["ending"]) == ("cancelled", "operator")
    listed = "/v1/tournaments?status=cancelled"
    until(lambda: {full.id, lone.id} <= {one["id"] for one in ok(host.get(listed))["items"]})


def test_what_cannot_be_done_is_refused_by_name(guest, host):
    ann = guest()
    assert refused(ann.post("/v1/tournaments", json=TERMS)) == (403, "forbidden")
    for wrong in (
        *({"format": "league"}, {"name": " "}, {"starts_at": "2001-01-01"}, {"rules": "ludo"}),
        {"rounds": 3, "format": "knockout"},
    ):
        reply = host.post("/v1/tournaments", json=TERMS | wrong)
        assert (reply.status_code, next(iter(wrong)) in reply.json()["detail"]) == (400, True)
    twice = [ok(host.send_command("/v1/tournaments", "once", **TERMS))["id"] for _ in range(2)]
    assert twice[0] == twice[1]
    cup = Cup(host, [ann, ann])
    assert refused(host.post(f"{cup.path}/start")) == (409, "too_few_players")
    assert refused(ann.post(f"{cup.path}/cancel")) == (403, "forbidden")
    assert refused(ann.post(f"/v1/tournaments/t{'0' * 15}/join")) == (404, "not_found")


def test_the_client_organises_and_follows_one(site, guest, host):
    token, later = guest().token, datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)

    async def run():
        async with Client(site.url, host.token) as organiser, Client(site.url, token) as ann:
            made = await organiser.organise("Cup", "yahtzee", "Knock-out", 600, starts_at=later)
            assert datetime.fromisoformat(made.starts_at) == later
            await ann.join_tournament(made.id)
            await organiser.join_tournament(made.id)
            await organiser.start_tournament(made.id)
            await ann.leave_tournament(made.id)
            seen = [event async for event in ann.watch_tournament(made.id)]
            assert seen == await ann.tournament_events(made.id)
            assert seen[-1].winner == (await ann.tournament(made.id)).winner.id == host.id

    asyncio.run(run())


def test_tournaments_are_archived_restored_in_mid_round_and_audited(
    run, run_services, guest, redis_url, tmp_path
):
    archive = f"sqlite:///{tmp_path / 'archive.db'}"
    store = ("--redis-url", redis_url, "--archive-url", archive)
    services = run_services(*store[1:])
    url = services["gateway"].url
    host, players = guest(url).register(), [guest(url) for _ in range(4)]
    over = Cup(host, players[:2], format="knockout").start()
    over.play(1)
    over.end()
    fivefold_json("tournament", "rename", over.id, "Old cup", *store)
    ended, running = over.read(), Cup(host, players, format="knockout").start()
    running.play(1)
    [final] = running.round(2)
    with Dealer(redis_url, archive_url=archive) as dealer:

        def has_left_redis():
            dealer.archive()
            return not dealer.ask("EXISTS", history.PARTITION.stream(over.id))

        until(has_left_redis)
    assert over.read() == ended
    fivefold_json("rebuild", "tournaments", *store)
    assert [one["name"] for one in host.read("/v1/tournaments")["items"]] == [
        "Friday cup",
        "Old cup",
    ]
    assert [one["name"] for one in players[0].read("/v1/me")["cups"]] == ["Old cup"]
    assert fivefold_json("audit", *store)["tournaments"] == 2
    fivefold_json("backup", tmp_path / "backup", *store)
    for service in services.values():
        service.stop()

    with RedisServer(tmp_path / "other") as other:
        fivefold_json("restore", tmp_path / "backup", "--redis-url", other.url)
        site = run("up", "--redis-url", other.url, "--bots", "off")
        with Visitor(site.url) as visitor:
            assert visitor.read(over.path) == ended
            loser = running.players[final["players"][0]]
            ok(visitor.post(f"{running.path}/leave", headers=loser.headers))
            winner = until(lambda: visitor.read(running.path)["winner"])
            assert winner["id"] == final["players"][1]
        assert fivefold_json("audit", "--redis-url", other.url)["ok"]
        site.stop()


def test_the_audit_finds_a_result_that_its_game_does_not_give(run_services, guest, redis_url):
    services = run_services(redis_url)
    host, *players = [guest(services["gateway"].url) for _ in range(3)]
    cup = Cup(host.register(), players).start()
    [pairing] = cup.round(1)
    with Dealer(redis_url) as dealer:
        dealer.run(_report(dealer.store, cup.id, pairing["game"], players[1].id))
    cup.end()
    cup.play(1)
    [finding] = fivefold_json("audit", "--redis-url", redis_url, exits=1)["findings"]
    assert f"the winner {players[0].id}" in finding["expected"]


async def _report(store, tournament, game, winner):
    async with sending_with_stand_in(store) as sender:
        await use_cases.ask(sender, tournament, "", Report(game, winner))
