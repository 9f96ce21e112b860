"""Games sleep in the archive, and neither players nor operators notice."""

import asyncio
from concurrent.futures import Future
from contextlib import closing
from types import SimpleNamespace

import pytest

from fivefold import dice
from fivefold.engine import schedule, sleeping
from fivefold.features.games import keys, sleep, solos
from fivefold.features.moderation import clean_up
from fivefold_bot import player as bots
from tests.archive.databases import InSQLite
from tests.support.operators import Operator
from tests.support.players import Player, ok, play_out, refused
from tests.support.processes import fivefold_json
from tests.support.redis_server import RedisServer
from tests.support.waiting import until

HOME = keys.PARTITIONS[0]


@pytest.fixture
def archive(tmp_path):
    return InSQLite(tmp_path)


@pytest.fixture
def own(new_site, archive):
    return new_site("--partitions", 1, "--delivery", "off", "--archive-url", archive.url)


@pytest.fixture
def pair(own):
    with closing(Player(own.url)) as ann, closing(Player(own.url)) as bob:
        yield ann, bob


def ask(site, command, key, *args):
    return site.run(site.opened.connection.one(key, command, key, *args))


def asleep(site):
    return site.run(sleeping.count(site.opened, HOME))


def sleeps(site, game):
    return not ask(site, "EXISTS", HOME.stream(game["id"]))


def test_a_game_sleeps_after_a_day_reads_the_same_and_wakes_on_a_command(own, pair):
    ann, _ = pair
    started = ok(ann.send_command("/v1/games", "start", rules="general"))
    rolled = ann.do("roll", started, "roll")
    unchanged = ann.do("hold", started, "nothing", positions=[])
    game = ann.do("hold", started, positions=[0, 3])
    seed, path = ask(own, "HGET", HOME.seeds, game["id"]), f"/v1/games/{game['id']}"

    def seen():
        return ann.read(path), ann.events(game["id"]), ann.read("/v1/me/games", status="active")

    own.advance(hours=23)
    before = seen()
    assert asleep(own) == 0
    own.advance(hours=1, seconds=1)
    assert seen() == before
    assert "\nfivefold_sleeping_games 1.0" in (metrics := ann.get("/metrics").text)
    assert 'fivefold_open_games{partition="0"} 1.0' in metrics
    assert own.run(solos.count(own.opened, ann.id)) == 1
    assert own.run(solos.count_all(own.opened)) == {ann.id: 1}
    with ann.watch(f"{path}/stream") as stream:
        assert [next(stream)[1] for _ in range(3)] == before[1]
        assert sleeps(own, game)
        thrown = ann.do("roll", game, entropy="ab")["turn"]["dice"]
        assert next(stream)[1]["dice"] == thrown
    assert thrown == list(dice.throw_dice(seed, game["id"], 2, "ab", game["turn"]["dice"], (0, 3)))
    assert (asleep(own), own.run(solos.count(own.opened, ann.id))) == (0, 1)

    own.advance(days=2)
    assert ann.do("hold", started, "nothing", positions=[]) == unchanged
    own.advance(days=2)
    assert ann.do("roll", started, "roll") == rolled
    assert ann.read(path)["turn"]["held"] == [0, 3]
    own.advance(days=2)
    assert ann.do("forfeit", game)["seed"] == seed.hex()
    assert own.run(solos.count(own.opened, ann.id)) == 0


@pytest.mark.parametrize("wakes", [False, True])
def test_a_game_that_falls_asleep_or_wakes_while_games_are_counted_counts_once(
    own, pair, monkeypatch, wakes
):
    ann, _ = pair
    game, one = ann.start(), own.opened.connection.one

    async def then_move(key, *words, **options):
        reply = await one(key, *words, **options)
        if key == HOME.solos and wakes:
            await asyncio.to_thread(ann.do, "roll", game)
        elif key == HOME.solos:
            await sleep.put_to_sleep(own.opened, HOME, [game["id"]])
        return reply

    if wakes:
        own.run(sleep.put_to_sleep(own.opened, HOME, [game["id"]]))
    monkeypatch.setattr(own.opened.connection, "one", then_move)
    assert own.run(solos.count_all(own.opened)) == {ann.id: 1}
    assert sleeps(own, game) != wakes


def test_a_running_clock_keeps_a_game_awake_and_a_sleeping_challenge_expires(own, pair):
    ann, bob = pair
    timed = bob.do("accept", ann.challenge(bob, turn_seconds=3 * 86400))
    expiring, waiting = ann.challenge(bob, expires_in=3 * 86400), ann.challenge(bob)
    own.advance(days=2)
    assert [sleeps(own, one) for one in (timed, expiring, waiting)] == [False, True, True]
    assert refused(ann.try_to_challenge(bob)) == (409, "too_many_challenges")
    own.advance(days=1, seconds=1)
    assert ann.events(expiring["id"])[-1]["type"] == "ChallengeExpired"
    own.advance(days=1)
    assert sleeps(own, timed)
    assert bob.do("claim", timed)["status"] == "finished"
    assert bob.do("accept", waiting)["status"] == "playing"


@pytest.mark.slow
def test_while_the_archive_is_down_only_sleeping_games_wait(own, pair, archive, monkeypatch):
    monkeypatch.setattr(schedule, "_PAGE", 1)
    ann, bob = pair
    solo, expiring = ann.start(), ann.challenge(bob, expires_in=3 * 86400)
    own.advance(days=2)
    awake = bob.challenge(ann, expires_in=86400 + 60)
    with own.holding("archiver", "sleep"), archive.down():
        assert refused(ann.get(f"/v1/games/{solo['id']}")) == (503, "unavailable")
        assert refused(ann.try_to("roll", solo)) == (503, "unavailable")
        with ann.watch("/v1/me/stream") as stream:
            assert [game["id"] for game in next(stream)[1]["games"]] == [awake["id"]]
        assert ann.do("roll", ann.start())
        own.advance(days=1, seconds=61, outage=True)
        assert ann.events(awake["id"])[-1]["type"] == "ChallengeExpired"
    until(lambda: ann.get(f"/v1/games/{solo['id']}").is_success)
    until(lambda: ann.try_to("roll", solo).is_success)
    until(lambda: ann.events(expiring["id"])[-1]["type"] == "ChallengeExpired")


@pytest.mark.slow
@pytest.mark.parametrize("action", ["ban", "erase"])
def test_while_the_archive_is_down_a_cheat_leaves_the_games_that_are_awake(
    own, pair, archive, action, monkeypatch
):
    monkeypatch.setattr(clean_up, "_PAGE", 1)
    ann, bob = pair
    waiting = [bob.challenge(ann) for _ in range(2)]
    for _ in range(10):
        bob.start()
    own.advance(days=2)
    duel = ann.do("accept", bob.challenge(ann, turn_seconds=600))

    def status(game):
        return ann.get(f"/v1/games/{game['id']}").json()["status"]

    with Operator(own.url, own.store) as admin, own.holding("archiver", "sleep"), archive.down():
        admin.do(action, "players", bob.id)
        until(lambda: status(duel) == "finished")
    until(lambda: set(map(status, waiting)) == {"declined"}, 60)


@pytest.mark.slow
def test_while_the_archive_is_down_a_bot_finds_the_games_that_are_awake(
    new_site, archive, guest, monkeypatch
):
    async def connect_late(bot, run=bots.Player.run):
        await asyncio.wrap_future(may_connect)
        await run(bot)

    may_connect = Future()
    monkeypatch.setattr(bots.Player, "run", connect_late)
    site = new_site("--bots", "on", "--delivery", "off", "--archive-url", archive.url)
    ann, bot = guest(site.url), SimpleNamespace(id="bot-casual")
    until(lambda: ann.get(f"/v1/players/{bot.id}").is_success)
    ann.challenge(bot)
    site.advance(days=2)
    path = f"/v1/games/{ann.challenge(bot)['id']}"
    with site.holding("archiver", "sleep"), archive.down():
        may_connect.set_result(None)
        until(lambda: ann.read(path)["status"] == "playing")


@pytest.mark.slow
def test_games_sleep_sooner_when_memory_is_short(own, pair):
    ann, _ = pair
    game = ann.start()
    own.advance(seconds=31)
    assert not sleeps(own, game)
    ask(own, "SETRANGE", "ballast", 20 * 2**20, "x")
    own.run(own.opened.connection.ask_primaries("CONFIG", "SET", "maxmemory", "32mb"))
    until(lambda: own.settle() or sleeps(own, game))


@pytest.mark.slow
def test_operators_see_sleeping_games(own, pair, tmp_path):
    ann, bob = pair
    solo, challenge = ann.do("roll", ann.start()), bob.challenge(ann)
    duel = ann.do("accept", bob.challenge(ann))
    own.advance(days=2)
    with Operator(own.url, own.store) as admin:
        found = admin.read("/v1/admin/games", status="playing")["items"]
        assert {game["id"] for game in found} == {solo["id"], duel["id"]}
        assert admin.read(f"/v1/admin/games/{solo['id']}")["findings"] == []
        assert refused(admin.try_to("void", "games", solo["id"]))[0] == 409
        assert len(ann.read("/v1/me/export")["games"]) == 3
        own.json("rebuild")
        assert len(ann.read("/v1/me/games", status="active")["items"]) == 3
        assert own.json("audit")["games"] == 3
        assert own.json("export", "--output", tmp_path / "games")["games"] == 0
        assert own.json("status")["sleeping_games"] == asleep(own) == 3
        admin.do("ban", "players", bob.id)
        own.settle()
        statuses = [ann.read(f"/v1/games/{one['id']}")["status"] for one in (challenge, duel)]
        assert statuses == ["declined", "finished"]
        admin.do("erase", "players", ann.id)
        own.settle()
    assert own.json("audit")["games"] == 3
    ask(own, "HSET", HOME.marks(duel["id"]), duel["id"], "1 1")
    assert "no mark" in str(own.json("audit", exits=1))


@pytest.mark.slow
def test_a_backup_restores_sleeping_games_with_new_seeds(own, pair, new_site, tmp_path):
    ann, bob = pair
    solo, challenge = ann.do("roll", ann.start()), ann.challenge(bob, expires_in=7 * 86400)
    unchanged = ann.do("hold", solo, "nothing", positions=[])
    solo = ann.do("hold", solo, positions=[1])
    own.advance(days=2)
    own.json("backup", tmp_path / "file")
    with RedisServer(tmp_path / "new") as server:
        store = ("--redis-url", server.url, "--archive-url", InSQLite(tmp_path).url)
        restored = fivefold_json("restore", tmp_path / "file", *store, ahead=own.time.ahead())
        assert restored["reseeded"] == 2
        assert fivefold_json("status", *store)["sleeping_games"] == 2
        new = new_site(*store, "--delivery", "off")
        with Player(new.url, ann.session) as ann, Player(new.url, bob.session) as bob:
            assert ann.do("hold", solo, "nothing", positions=[]) == unchanged
            back = ann.read(f"/v1/games/{solo['id']}")
            assert (back["turn"], back["commitment"] != solo["commitment"]) == (solo["turn"], True)
            play_out(back, ann)
            assert bob.do("accept", challenge)["status"] == "playing"
        new.settle()
        assert new.json("audit")["games"] == 2
        new.stop()


@pytest.mark.slow
def test_a_site_goes_on_from_what_redis_had_when_its_archive_was_lost(new_site, archive, tmp_path):
    old = new_site("--delivery", "off", "--archive-url", archive.url, "--archive-after", 3600)
    with closing(Player(old.url)) as ann, closing(Player(old.url)) as bob:
        link = ok(ann.send_command("/v1/invitations", rules="general"))
        lost = [ann.start(), ann.challenge(bob, expires_in=7 * 86400)]
        lost.append(ok(bob.send_command(f"/v1/invitations/{link['id']}/accept")))
        woken = bob.do("accept", ann.challenge(bob))
        ann.do("forfeit", ann.start())
        old.advance(days=2)
        woken = (ann if woken["turn"]["player"] == ann.id else bob).do("roll", woken)
    with old.holding("archiver", "sleep"), archive.down():
        assert "3 sleeping games" in old.json("backup", tmp_path / "rest", exits=1)["lacks"]
    with RedisServer(tmp_path / "new") as server:
        store = ("--redis-url", server.url, "--archive-url", InSQLite(tmp_path).url)
        fivefold_json("restore", tmp_path / "rest", *store, ahead=old.time.ahead())
        new = new_site(*store, "--delivery", "off")
        with Player(new.url, ann.session) as ann, Player(new.url, bob.session) as bob:
            assert {ann.get(f"/v1/games/{one['id']}").status_code for one in lost} == {404}
            [back] = ann.read("/v1/me/games", status="all")["items"]
            assert (back["id"], back["turn"]["dice"]) == (woken["id"], woken["turn"]["dice"])
            # The lost ones no longer count toward the limit of three.
            assert [ann.try_to_challenge(bob).is_success for _ in range(3)] == [True, True, False]
            play_out(back, ann, bob)
        new.advance(days=10)
        assert new.json("audit")["games"] == 3
        new.stop()


@pytest.mark.slow
def test_a_private_game_is_as_private_asleep(own, pair, guest):
    ann, bob = pair
    duel, stranger = bob.do("accept", ann.challenge(bob, private=True)), guest(own.url)
    own.advance(days=2)
    path = f"/v1/games/{duel['id']}"
    for part in ("", "/events", "/stream"):
        assert refused(stranger.get(path + part)) == (404, "not_found")
    assert stranger.read("/v1/games")["items"] == []
    assert sleeps(own, duel)
    assert refused(stranger.try_to("roll", duel)) == (404, "not_found")
    assert bob.read("/v1/me/games", status="active")["items"] == [bob.read(path)]
