"""A set that is added to a running site, from its first game to a backup."""

import asyncio
import json

import pytest

from fivefold import times
from fivefold.api.operators import Action
from fivefold.client import Client
from fivefold.features.moderation import rule_sets
from fivefold.features.moderation.actions import Act
from fivefold.features.rule_sets import catalogue
from fivefold.features.rule_sets.catalogue import RULE_SETS
from fivefold.rules import RULES
from fivefold_ops.backup import reapplying
from tests.support import house_rules
from tests.support.games import Dealer
from tests.support.house_rules import QUICK
from tests.support.players import Visitor, ok, play_out, refused
from tests.support.processes import fivefold, fivefold_json
from tests.support.site import Site

RETIRED = (409, "rules_retired")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("club"), "--bots", "on") as site:
        house_rules.add(site, QUICK)
        yield site


def registered(guest, site):
    player = guest(site.url)
    player.register()
    return player


def test_a_turn_has_the_sets_throws_boxes_and_bonus(club, guest):
    ann = guest(club.url)
    game = ann.do("roll", ann.do("roll", ann.start(" Quick ")))
    assert list(game["turn"]["options"]) == ["high", "odds", "any_dice"]
    assert refused(ann.try_to("roll", game)) == (409, "no_throws_left")
    assert refused(ann.try_to("score", game, box="chance")) == (409, "box_not_allowed")
    assert refused(ann.try_to("score", game, box="low")) == (400, "invalid_request")
    sixes = 6 * game["turn"]["dice"].count(6)
    [seat] = ann.do("score", game, box="High", cross_off=True)["seats"]
    assert (seat["upper_total"], seat["upper_bonus"]) == (sixes, 7 if sixes else 0)


def test_a_matched_duel_reaches_boards_profiles_ratings_and_results(club, guest):
    ann, bob = registered(guest, club), registered(guest, club)
    for player in (ann, bob):
        ok(player.put("/v1/me/search", json={"rules": "quick", "turn_seconds": 120}))
    club.settle()
    game = play_out(ann.read(f"/v1/games/{ann.read('/v1/me/search')['game']}"), ann, bob)
    club.settle()
    assert ann.rank(ann.id, "quick") and ann.rank(bob.id, "quick")
    profile = ann.read(f"/v1/players/{ann.id}")
    assert (profile["stats"]["quick"]["games"], profile["ratings"]["quick"]["games"]) == (1, 1)
    assert len(ann.read(f"/v1/players/{ann.id}/ratings/quick")["items"]) == 1
    assert game["id"] in [one["game"] for one in ann.read("/v1/results", rules="quick")["items"]]
    with ann.socket() as socket:
        socket.ask("watch", board="quick/all-time")
        assert socket.push()["board"]["total"] >= 2


def test_a_tournament_is_played_under_it(club, guest):
    ann, bob = registered(guest, club), registered(guest, club)
    form = {"name": "Quick cup", "rules": "quick", "format": "knockout", "turn_seconds": 600}
    path = f"/v1/tournaments/{ok(ann.post('/v1/tournaments', json=form))['id']}"
    for player, verb in ((ann, "join"), (bob, "join"), (ann, "start")):
        ok(player.post(f"{path}/{verb}"))
    club.settle()
    [game] = ann.read("/v1/me/games")["items"]
    assert len(play_out(game, ann, bob)["seats"][0]["card"]) == 3


def test_the_python_client_plays_the_perfect_bot_and_checks_the_game(club):
    async def play():
        async with Client(club.url) as client:
            me = await client.join_as_guest()
            game = await client.challenge("quick", ["bot-perfect"], practice=True)
            async for _ in client.watch_game(game.id):
                game = await client.game(game.id)
                while game.turn and game.turn.player == me.id:
                    best = (await client.hint(game.id)).moves[0]
                    if best.box:
                        game = await client.score(game.id, best.box, cross_off=True)
                    else:
                        game = await client.roll(game.id, best.hold)
            await client.check(game.id)
            return await client.analysis(game.id)

    assert [seat.mistakes for seat in asyncio.run(play()).seats] == [0, 0]


def test_a_retired_set_starts_nothing_and_keeps_what_it_has(club, guest):
    house_rules.add(club, QUICK.replace('"quick"', '"old"'))
    ann, bob = registered(guest, club), guest(club.url)
    done, begun = play_out(ann.start("old"), ann), ann.start("old", key="begun")
    link = ok(ann.post("/v1/invitations", json={"rules": "old"}))["id"]
    search = {"rules": "old", "turn_seconds": 86400}
    ok(ann.put("/v1/me/search", json=search))
    house_rules.retire(club, "old")
    club.settle()

    cup = {"name": "Old cup", "rules": "old", "format": "knockout", "turn_seconds": 600}
    for response in (
        ann.post("/v1/games", json={"rules": "old"}),
        ann.try_to_challenge(bob, rules="old"),
        ann.post(f"/v1/games/{done['id']}/rematch"),
        ann.post("/v1/invitations", json={"rules": "old"}),
        bob.post(f"/v1/invitations/{link}/accept"),
        bob.put("/v1/me/search", json=search),
        ann.post("/v1/tournaments", json=cup),
    ):
        assert refused(response) == RETIRED, response.url
    assert ann.read("/v1/me/search")["status"] == "idle"
    assert "old" not in {pool["rules"] for pool in ann.read("/v1/pools")["items"]}
    assert ann.start("old", key="begun") == begun
    assert play_out(begun, ann)["status"] == "finished"
    assert ann.read("/v1/rules/old")["retired"] and ann.rank(ann.id, "old")

    house_rules.retire(club, "old", retired=False)
    assert ok(bob.post(f"/v1/invitations/{link}/accept"))["rules"] == "old"


def test_a_set_stays_in_its_own_store(club, site, guest):
    ann, bob = guest(club.url), guest(site.url)
    ann.start("quick")
    assert refused(bob.post("/v1/games", json={"rules": "quick"})) == (400, "invalid_request")
    assert refused(bob.get("/v1/rankings/quick/current")) == (404, "not_found")
    assert "quick" not in [one["id"] for one in bob.read("/v1/rules")["items"]]


@pytest.mark.slow
def test_a_month_closes_with_its_champion(new_site, guest):
    site = new_site()
    house_rules.add(site, QUICK)
    ann = guest(site.url)
    play_out(ann.start("quick"), ann)
    site.advance(days=33)
    [month] = ann.read("/v1/champions/quick")["items"]
    assert ann.id in json.dumps(month)
    assert site.json("audit")["ok"]


@pytest.mark.slow
def test_the_command_adds_a_set_once_and_freezes_its_id(new_site, guest, tmp_path):
    site, file = new_site(), tmp_path / "quick.toml"
    file.write_text(QUICK, "utf-8-sig", newline="\r\n")
    trial = site.json("rules", "add", file, "--dry-run")
    assert [one["id"] for one in site.json("rules", "list")["items"]] == list(RULES)
    printed = site.command("rules", "add", file).stdout
    assert "Quick <b>one</b>" in printed and f"{trial['par']:.4f}" in printed
    ann = guest(site.url)
    hint = f"/v1/games/{ann.start('quick', practice=True)['id']}/hint"
    assert ann.read(hint)["expected"] == trial["par"]

    assert site.json("rules", "retire", "Quick")["retired"]
    assert site.json("rules", "add", file) == trial | {"retired": True}
    for text, told in (
        (QUICK.replace("plus = 5", "plus = 6"), "a new id"),
        (QUICK.replace("<b>", ""), "a new id"),
        (QUICK.replace('"quick"', '"yacht"'), "a new id"),
        (QUICK.replace('"quick"', '"wins"'), "the name of a board"),
    ):
        file.write_text(text)
        assert told in site.json("rules", "add", file, exits=2)["error"]
    done = [one["type"] for one in site.json("actions")["items"]]
    assert done == ["retire_rules", "add_rules"]


@pytest.mark.slow
def test_a_dry_run_needs_no_store_and_prints_on_any_terminal(tmp_path):
    file = tmp_path / "quick.toml"
    file.write_text(QUICK.replace("Quick", "Бързо"), "utf-8")
    words = ("rules", "add", file, "--dry-run", "--data", tmp_path / "data")
    assert "nothing is stored" in fivefold(*words, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.slow
def test_the_card_shows_the_names_that_are_to_be_frozen_and_those_that_are_missing(tmp_path):
    file = tmp_path / "quick.toml"
    text = QUICK.replace('"Quick <b>one</b>"', '{ en = "Quick", bg = "Бързо" }')
    file.write_text(text.replace("any_dice", "chance"), "utf-8")
    card = fivefold("rules", "add", file, "--dry-run", "--data", tmp_path / "data").stdout
    assert "Chance / Шанс" in card
    assert "These boxes have no name in `bg`: high, odds." in card


@pytest.mark.slow
def test_an_export_a_backup_and_an_audit_carry_the_set(new_site, guest, tmp_path):
    site, export, backup = new_site(), tmp_path / "games.jsonl", tmp_path / "site.backup"
    house_rules.add(site, QUICK)
    ann = guest(site.url)
    game, *_ = (play_out(ann.start(rules), ann) for rules in ("quick", "yacht", "general"))
    site.settle()

    site.json("export", "--output", export)
    lines = [json.loads(line) for line in export.read_text().splitlines()]
    assert [one["description"]["id"] for one in lines if "game" not in one] == ["quick", "yacht"]
    assert fivefold_json("verify", export)["games"] == 3

    events, file = tmp_path / "events.json", tmp_path / "rules"
    events.write_text(json.dumps(ann.events(game["id"])))
    assert fivefold_json("verify", events, exits=2)["undescribed"] == ["quick"]
    told = fivefold("verify", events).stdout
    assert "Cannot tell" in told and "Checked" not in told and "No faults" not in told
    for text in (QUICK, ann.get("/v1/rules/quick").text, ann.get("/v1/rules").text):
        file.write_text(text)
        assert fivefold_json("verify", events, "--rules", file)["ok"]
    file.write_text(QUICK.replace("any_dice = {}", "any_dice = { plus = 1 }"))
    for checked in (events, export):
        assert fivefold_json("verify", checked, "--rules", file, exits=1)["faults"]

    site.json("backup", backup)
    fivefold_json("restore", backup, "--data", tmp_path / "restored")
    restored = new_site("--data", tmp_path / "restored")
    with Visitor(restored.url) as visitor:
        assert visitor.read("/v1/rules") == ann.read("/v1/rules")
        assert visitor.rank(ann.id, "quick") == ann.rank(ann.id, "quick")
    assert restored.json("audit", "--fair-play", "--game", game["id"])["ok"]
    assert restored.json("audit")["ok"]

    ask = site.opened.connection.one
    stored = site.run(ask(RULE_SETS, "HGET", RULE_SETS, "quick"))
    site.run(ask(RULE_SETS, "HSET", RULE_SETS, "quick", stored.replace(b'"plus":5', b'"plus":6')))
    [finding] = site.json("audit", exits=1)["findings"]
    assert (finding["game"], finding["check"]) == (game["id"], "rules")


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url) as dealer:
        yield dealer


def test_reapplying_offers_and_retires_sets_whatever_their_order(dealer):
    store, mira = dealer.store, Act("Mira", "command")
    for rules in list(RULES)[1:]:
        dealer.run(rule_sets.set_retired(store, mira._replace(decided_at=1000), rules, True))
    since = [
        ("offer_rules", "yatzy"),
        ("retire_rules", "general"),
        ("offer_rules", "yacht"),
        ("retire_rules", "yatzy"),
    ]
    newer = [
        Action(number, times.to_text(2000 + number), "Mira", "command", kind, rules, "")
        for number, (kind, rules) in enumerate(since, 1)
    ]
    later = reapplying.Later(newer)
    dealer.run(reapplying.reapply(store, mira, later, dry_run=False))
    listed = dealer.run(catalogue.read_all(store))
    assert [rules for rules, one in listed.items() if not one.retired] == ["yacht"]
    assert dealer.run(reapplying.reapply(store, mira, later, dry_run=False)).reapplied == []
