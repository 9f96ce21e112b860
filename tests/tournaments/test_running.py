"""Tournaments on a real site, through the API, the command line and the client."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import chain

import pytest

from fivefold import times
from fivefold.client import Client
from fivefold.features.moderation import standings
from fivefold.features.moderation.actions import Act
from fivefold.features.players.names import MAX_TITLE, MIN_NAME
from fivefold.features.tournaments import history, names, use_cases
from fivefold.features.tournaments.commands import Report
from fivefold_game.service import sending_with_stand_in
from tests.support.games import Dealer
from tests.support.operators import Operator
from tests.support.players import Visitor, ok, refused
from tests.support.processes import fivefold_json
from tests.support.receiver import Receiver
from tests.support.redis_server import RedisServer
from tests.support.site import Site

ACT = Act("tester", "command", "A test")
TERMS = {"name": "Friday cup", "rules": "general", "format": "swiss", "turn_seconds": 600}


class Cup:
    def __init__(self, site, host, players, **terms):
        self.site = site
        self.host, self.players = host, {player.id: player for player in players}
        self.id = ok(host.post("/v1/tournaments", json=TERMS | terms))["id"]
        self.path = f"/v1/tournaments/{self.id}"
        for player in players:
            ok(player.post(f"{self.path}/join"))

    def read(self):
        self.site.settle()
        return self.host.read(self.path)

    def start(self):
        ok(self.host.post(f"{self.path}/start"))
        return self

    def round(self, number):
        return self.read()["rounds"][number - 1]

    def play(self, number):
        """Whoever joined later gives up, once both have thrown."""
        for pairing in self.round(number):
            if pairing["game"]:
                game, order = self.host.read(f"/v1/games/{pairing['game']}"), list(self.players)
                first, second = map(self.players.get, pairing["players"])
                first.play_turn(game)
                second.do("roll", game)
                self.players[max(pairing["players"], key=order.index)].do("forfeit", game)

    def end(self):
        ended = self.read()
        assert ended["ending"]
        return ended


@pytest.fixture
def host(guest):
    return guest().register()


def test_a_round_robin_runs_past_blocks_is_rated_and_a_void_takes_the_title(site, guest, host):
    ann, bob, eve = players = [guest().register() for _ in range(3)]
    ok(ann.put(f"/v1/me/blocks/{bob.id}"))
    with Receiver(site.store, "--events", "RoundStarted,TournamentFinished") as receiver:
        cup = Cup(site, host, players, format=" Round-Robin ").start()
        with host.watch(f"{cup.path}/stream") as stream:
            for number in (1, 2, 3):
                cup.play(number)
            site.settle()
            streamed = [event for _, event in stream]
        assert streamed == host.read(f"{cup.path}/events")["items"]
        assert receiver.events("RoundStarted", tournament=cup.id, round=3)
        assert receiver.events("TournamentFinished", tournament=cup.id, winner=ann.id)
        site.json("webhook", "remove", receiver.id)
    ended = cup.end()
    assert [(one["player"]["id"], one["points"]) for one in ended["standings"]] == [
        *((ann.id, 3), (bob.id, 2), (eve.id, 1))
    ]
    assert ann.read("/v1/me")["ratings"]["general"]["games"] == 2
    [won] = host.read(f"/v1/players/{ann.id}")["cups"]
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
    assert site.json("audit", "--tournament", cup.id)["games"] == 3
    assert "Round 3: " in site.command("history", cup.id.upper()).stdout


def test_the_rest_go_on_when_players_leave_miss_a_game_or_are_banned_or_erased(new_site, guest):
    site = new_site()
    host, players = guest(site.url).register(), [guest(site.url) for _ in range(5)]
    leaver, banned, erased, *rest = players
    with Operator(site.url, site.store) as admin, site.time.stopped():
        cup = Cup(site, host, players, rounds=5, turn_seconds=1).start()
        ok(leaver.post(f"{cup.path}/leave"))
        admin.do("ban", "players", banned.id)
        admin.do("erase", "players", erased.id)
        for _ in range(5):
            site.settle()
            site.advance(seconds=2)
    ended = cup.end()
    assert (ended["ending"], ended["winner"]) == ("too_few_players", None)
    why_out = {one["player"]["id"]: one["why_out"] for one in ended["standings"]}
    assert why_out[leaver.id] == "left"
    assert {why_out[banned.id], why_out[erased.id]} == {"removed"}
    assert {why_out[one.id] for one in rest} == {"absent", None}
    assert refused(leaver.post(f"{cup.path}/join")) == (409, "not_open")
    assert site.json("audit", "--tournament", cup.id)["ok"]


def test_a_cup_passes_from_a_cheat_and_back(site, guest, host):
    cheat, victim = players = [guest(), guest()]
    cup = Cup(site, host, players, format="knockout").start()
    [final] = cup.round(1)
    cup.play(1)

    def holders():
        page, listed = cup.read(), host.read("/v1/tournaments", status="finished")["items"]
        [row] = [one for one in listed if one["id"] == cup.id]
        cups = [one.id for one in players if host.read(f"/v1/players/{one.id}").get("cups")]
        return {page["winner"]["id"], row["winner"]["id"], *cups}, len(cups)

    assert holders() == ({cheat.id}, 1)
    site.run(standings.change(site.opened, ACT, "void", final["game"], cheat.id))
    assert holders() == ({victim.id}, 1)
    [shown] = cup.round(1)
    assert (shown["disqualified"], shown["voided"], shown["ending"]) == (cheat.id, False, "gave_up")
    site.run(standings.change(site.opened, ACT, "unvoid", final["game"], cheat.id))
    assert holders() == ({cheat.id}, 1)


@pytest.mark.parametrize("how", ["rename", "cancel", "erase"])
def test_a_name_can_be_removed_from_the_store(site, guest, host, how):
    ann, name = guest(), f"Secret of {how}"
    cup = Cup(site, host, [ann], name=name)
    assert ann.read(f"{cup.path}/events")["items"][0]["name"] == name
    with Operator(site.url, site.store) as admin:
        if how == "erase":
            admin.do("erase", "players", host.id)
        else:
            admin.do(how, "tournaments", cup.id, **({"name": "Cup"} if how == "rename" else {}))
    site.settle()
    for path in (cup.path, f"{cup.path}/events", "/v1/tournaments"):
        assert name not in ann.get(path).text
    ask = site.opened.connection.one
    for key in (history.PARTITION.stream(cup.id), history.PARTITION.log):
        assert name not in str(site.run(ask(key, "XRANGE", key, "-", "+")))
    assert name not in str(site.run(ask(names.NAMES, "HVALS", names.NAMES)))


def test_entrants_are_told_when_one_is_cancelled_a_day_after_its_time(new_site, guest):
    site = new_site()
    host, players = guest(site.url).register(), [guest(site.url), guest(site.url)]
    cup = Cup(site, host, players, starts_at=times.to_text(site.time.now() + 60_000))
    site.advance(hours=25, outage=True)
    assert (cup.end()["status"], cup.end()["rounds"]) == ("cancelled", [])
    for player in players:
        [item] = player.read("/v1/me/inbox")["items"]
        assert (item["kind"], item["tournament"]) == ("tournament_cancelled", cup.id)
    assert site.json("audit")["ok"]


def test_banned_and_erased_players_are_no_entrants(site, guest, host):
    banned, erased, _ = players = [guest() for _ in range(3)]
    cup = Cup(site, host, players)
    with Operator(site.url, site.store) as admin:
        admin.do("ban", "players", banned.id)
    ok(erased.delete("/v1/me"))
    assert cup.read()["entrants"] == 1


def test_a_banned_player_keeps_nobody_out_of_a_full_one(site, guest, host):
    *players, late = [guest() for _ in range(33)]
    cup = Cup(site, host, players, format="round_robin")
    assert refused(late.post(f"{cup.path}/join")) == (409, "tournament_full")
    with Operator(site.url, site.store) as admin:
        admin.do("ban", "players", players[0].id)
    assert ok(late.post(f"{cup.path}/join"))["entrants"] == 32


def test_it_starts_at_its_time_or_is_called_off(new_site, guest):
    site = new_site()
    host, players = guest(site.url).register(), [guest(site.url), guest(site.url)]
    with site.time.stopped():
        soon = times.to_text(site.time.now() + 60_000)
        full = Cup(site, host, players, starts_at=soon)
        lone = Cup(site, host, players[:1], starts_at=soon)
        site.advance(seconds=59)
        assert (full.read()["rounds"], lone.read()["ending"]) == ([], None)
        site.advance(seconds=1)
    assert lone.end()["ending"] == "too_few_players"
    assert host.read(f"/v1/games/{full.round(1)[0]['game']}")["auto_claim"]
    site.json("tournament", "cancel", full.id, "--reason", "A test")
    assert (full.end()["status"], full.end()["ending"]) == ("cancelled", "operator")
    listed = host.read("/v1/tournaments", status="cancelled")["items"]
    assert {one["id"] for one in listed} == {full.id, lone.id}


def test_what_cannot_be_done_is_refused_by_name(site, guest, host):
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
    cup = Cup(site, host, [ann, ann])
    assert refused(host.post(f"{cup.path}/start")) == (409, "too_few_players")
    assert refused(ann.post(f"{cup.path}/cancel")) == (403, "forbidden")
    assert refused(ann.post(f"/v1/tournaments/t{'0' * 15}/join")) == (404, "not_found")


def test_the_client_organises_and_follows_one(site, guest, host):
    rival, later = guest(), datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)

    async def run():
        async with Client(site.url, host.token) as organiser, Client(site.url, rival.token) as ann:
            made = await organiser.organise("Cup", "yahtzee", "Knock-out", 600, starts_at=later)
            assert datetime.fromisoformat(made.starts_at) == later
            await ann.join_tournament(made.id)
            await organiser.join_tournament(made.id)
            await organiser.start_tournament(made.id)
            [[pairing]] = (await ann.tournament(made.id)).rounds
            if pairing.players[0] != host.id:
                rival.play_turn(rival.read(f"/v1/games/{pairing.game}"))
            host.do("roll", {"id": pairing.game})
            await ann.leave_tournament(made.id)
            seen = [event async for event in ann.watch_tournament(made.id)]
            assert seen == await ann.tournament_events(made.id)
            assert seen[-1].winner == (await ann.tournament(made.id)).winner.id == host.id

    asyncio.run(run())


@pytest.mark.slow
def test_tournaments_are_archived_restored_in_mid_round_and_audited(
    new_site, guest, redis_url, tmp_path
):
    archive = f"sqlite:///{tmp_path / 'archive.db'}"
    store = ("--redis-url", redis_url, "--archive-url", archive)
    site = new_site(*store)
    host, players = guest(site.url).register(), [guest(site.url) for _ in range(4)]
    over = Cup(site, host, players[:2], format="knockout").start()
    over.play(1)
    over.end()
    fivefold_json("tournament", "rename", over.id, "Old cup", *store)
    ended, running = over.read(), Cup(site, host, players, format="knockout").start()
    running.play(1)
    [final] = running.round(2)
    with Dealer(redis_url, archive_url=archive) as dealer:
        dealer.archive()
        assert not dealer.ask("EXISTS", history.PARTITION.stream(over.id))
    assert over.read() == ended
    fivefold_json("rebuild", "tournaments", *store)
    assert [one["name"] for one in host.read("/v1/tournaments")["items"]] == [
        "Friday cup",
        "Old cup",
    ]
    assert [one["name"] for one in players[0].read("/v1/me")["cups"]] == ["Old cup"]
    assert fivefold_json("audit", *store)["tournaments"] == 2
    fivefold_json("backup", tmp_path / "backup", *store)
    site.stop()

    with RedisServer(tmp_path / "other") as other:
        fivefold_json("restore", tmp_path / "backup", "--redis-url", other.url)
        with Site(tmp_path, "--redis-url", other.url) as site, Visitor(site.url) as visitor:
            assert visitor.read(over.path) == ended
            loser = running.players[final["players"][0]]
            ok(visitor.post(f"{running.path}/leave", headers=loser.headers))
            site.settle()
            assert visitor.read(running.path)["winner"]["id"] == final["players"][1]
            assert site.json("audit")["ok"]


def test_the_audit_finds_a_result_that_its_game_does_not_give(new_site, guest):
    site = new_site()
    host, *players = [guest(site.url) for _ in range(3)]
    cup = Cup(site, host.register(), players).start()
    [pairing] = cup.round(1)
    site.run(_report(site.opened, cup.id, pairing["game"], players[1].id))
    cup.end()
    cup.play(1)
    [finding] = site.json("audit", exits=1)["findings"]
    assert f"the winner {players[0].id}" in finding["expected"]


async def _report(store, tournament, game, winner):
    async with sending_with_stand_in(store) as sender:
        await use_cases.ask(sender, tournament, "", Report(game, winner))


def test_the_reference_gives_the_real_limits_of_the_terms(host):
    terms = host.read("/openapi.json")["components"]["schemas"]["TournamentBody"]["properties"]
    assert (terms["name"]["minLength"], terms["name"]["maxLength"]) == (MIN_NAME, MAX_TITLE)
    assert "null" not in str(terms["turn_seconds"])
