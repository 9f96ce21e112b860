"""The bots, played through the API."""

import signal
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.support.players import refused
from tests.support.processes import fivefold, frozen, is_ready
from tests.support.redis_server import connect, free_port
from tests.support.tables import build_held_up, copy_table, has_numpy, solver_for
from tests.support.waiting import until

LEVELS = ["casual", "strong", "perfect"]
CASUAL, STRONG, PERFECT = BOTS = [SimpleNamespace(id=f"bot-{level}") for level in LEVELS]


def when(player, game, condition):
    def check():
        now = player.read(f"/v1/games/{game['id']}")
        return condition(now) and now

    return until(check, 60, "a bot to move")


def my_turn(player, game):
    """The game once it waits for this player, or has finished."""

    def mine(now):
        return now["status"] == "finished" or (now["turn"] or {}).get("player") == player.id

    return when(player, game, mine)


def play_round(player, game):
    return my_turn(player, player.play_turn(my_turn(player, game)))


def play_on(player, game):
    while game["status"] != "finished":
        game = play_round(player, game)
    return game


def leave_to_bots(player, **terms):
    """A table at which the bots play on among themselves."""
    return player.do("forfeit", my_turn(player, player.challenge(*BOTS, **terms)))


def mistakes(player, game):
    seats = player.read(f"/v1/games/{game['id']}/analysis")["seats"]
    return {seat["player"]: seat["mistakes"] for seat in seats}


def listed(visitor):
    return [bot["level"] for bot in visitor.read("/v1/bots")["items"]]


def ready(bot):
    until(lambda: bot.log_text().count("ready to play") >= 3, 90, "the bots to sign in")
    return bot


def complaints(service):
    return [line for line in service.log() if line["level"] != "info" and line["service"] == "bot"]


def test_three_bots_are_listed_with_profiles_that_say_so(visitor):
    bots = visitor.read("/v1/bots")["items"]
    assert [(bot["id"], bot["level"]) for bot in bots] == [(f"bot-{one}", one) for one in LEVELS]
    for bot in bots:
        profile = visitor.read(f"/v1/players/{bot['id']}")
        assert (profile["name"], profile["bot"], profile["guest"]) == (bot["name"], True, False)
        login = {"login": bot["name"], "password": ""}
        assert refused(visitor.post("/v1/sessions", json=login)) == (401, "unauthenticated")


def test_the_perfect_bot_plays_a_duel_without_a_mistake_and_is_on_no_board(site, guest):
    solver_for("yahtzee_official")
    ann = guest()
    game = play_on(ann, ann.challenge(PERFECT, rules="yahtzee_official"))
    assert len(game["seats"][1]["card"]) == 13
    assert mistakes(ann, game)[PERFECT.id] == 0
    rolls = [one for one in ann.events(game["id"]) if one["type"] == "DiceRolled"]
    entropy = [roll["entropy"] for roll in rolls if roll["player"] == PERFECT.id]
    assert len(set(entropy)) == len(entropy) >= 13
    site.settle()
    assert ann.rank(ann.id, "yahtzee_official")
    assert ann.rank(PERFECT.id, "yahtzee_official") is None


def test_bots_share_a_table_with_people_and_play_on_when_one_leaves(guest):
    solver_for("general")
    ann, bob = guest(), guest()
    game = ann.challenge(STRONG, bob, CASUAL)
    when(ann, game, lambda now: sum(seat["accepted"] for seat in now["seats"]) == 3)
    game = my_turn(bob, ann.play_turn(bob.do("accept", game)))
    game = play_on(ann, bob.do("forfeit", game))
    assert [len(seat["card"]) for seat in game["seats"]] == [14, 14, 0, 14]


@pytest.mark.slow
def test_an_idle_service_loads_nothing_and_a_timed_game_does_not_wait_for_a_table(
    run, guest, tmp_path
):
    tables = tmp_path / "data" / "tables"
    tables.mkdir(parents=True)
    up = run("up")
    ann = guest(up.url)
    assert listed(ann) == LEVELS
    process = ready(up).children()["bot"]
    assert (list(tables.iterdir()), has_numpy(process), process.children()) == ([], False, [])

    with build_held_up(tables, "general"):
        untimed = ann.play_turn(my_turn(ann, ann.challenge(PERFECT)))
        timed = play_round(ann, ann.challenge(PERFECT, turn_seconds=6))
        assert len(timed["seats"][1]["card"]) == 1
        assert len(play_round(ann, ann.challenge(CASUAL))["seats"][1]["card"]) == 1
        assert ann.read(f"/v1/games/{untimed['id']}")["seats"][1]["card"] == {}
        copy_table("general", tables)
    assert mistakes(ann, play_on(ann, my_turn(ann, untimed)))[PERFECT.id] == 0

    # Stopped or dead, the bot service holds nothing else up.
    process.send_signal(signal.SIGSTOP)
    game = ann.challenge(CASUAL)
    assert is_ready(up.url)
    process.kill()
    assert play_round(ann, game)["seats"][1]["card"]
    family = list(up.children().values())
    assert up.stop() == 0
    assert [child for child in family if child.is_running()] == []


@pytest.mark.slow
def test_on_its_own_it_misses_no_turn_in_more_games_than_a_stream_tells_of(run, guest, tmp_path):
    solver_for("general")
    up = run("up", "--bots", "off")
    ann = guest(up.url)
    assert (listed(ann), "bot" in up.children()) == ([], False)
    other_gateway, port = run("gateway", wait=False), free_port()
    bot = ready(run("bot", "--url", up.url, "--metrics-port", port))
    assert listed(ann) == LEVELS
    assert ann.read(f"http://127.0.0.1:{port}/healthz") == {"status": "ok"}
    oldest = my_turn(ann, ann.challenge(PERFECT))
    duels = [(one, one.challenge(PERFECT)) for one in map(guest, [up.url] * 20) for _ in range(3)]
    duels = [(one, my_turn(one, game)) for one, game in duels]

    # While the service is down.
    bot.kill()
    duels = [(one, one.play_turn(game)) for one, game in duels] + [(ann, ann.challenge(PERFECT))]
    bot.start()
    filled = Counter(len(my_turn(one, game)["seats"][1]["card"]) for one, game in duels)
    assert filled == {1: 60, 0: 1}

    # While its gateway hears nothing from the store.
    gateway, elsewhere = up.children()["gateway"], guest(other_gateway.started().url)
    elsewhere.adopt(ann.session)
    socket = (tmp_path / "data/store/socket").read_text()
    with connect(f"unix://{socket}") as store, frozen(gateway):
        store.client_kill_filter(_type="pubsub")
        until(lambda: is_ready(other_gateway.url))
        elsewhere.play_turn(oldest)
    assert len(my_turn(ann, oldest)["seats"][1]["card"]) == 1

    # After its sessions are ended, which `up --bots off` does.
    other_gateway.stop()
    up.stop()
    up.start()
    until(lambda: listed(ann) == LEVELS, 60)
    assert len(play_round(ann, oldest)["seats"][1]["card"]) == 2


def test_a_banned_bot_is_off_the_list_and_plays_again_once_unbanned(site, guest):
    ann = guest()
    site.json("player", "ban", CASUAL.id)
    try:
        assert listed(ann) == ["strong", "perfect"]
        assert play_round(ann, ann.challenge(STRONG))["seats"][1]["card"]
    finally:
        site.json("player", "unban", CASUAL.id)
    until(lambda: listed(ann) == LEVELS, 90)
    assert play_round(ann, ann.challenge(CASUAL))["seats"][1]["card"]


@pytest.mark.slow
def test_two_services_share_many_tables_past_the_rate_limit_and_one_may_die(run, guest):
    solver_for("general")
    up = run("up", env={"FIVEFOLD_RATE_LIMITS": "on", "FIVEFOLD_RATES": "commands=30/3600"})
    second = ready(run("bot", "--url", up.url))
    ann = guest(ready(up).url)
    tables = [leave_to_bots(ann) for _ in range(6)]
    when(ann, tables[0], lambda now: len(now["seats"][3]["card"]) > 3)
    second.kill()
    for table in tables:
        table = when(ann, table, lambda now: now["status"] == "finished")
        assert [len(seat["card"]) for seat in table["seats"]] == [0, 14, 14, 14]
        assert mistakes(ann, table)[PERFECT.id] == 0
    assert complaints(up) + complaints(second) == []


def test_a_gateway_of_another_store_is_named_as_the_fault(site, run, redis_url):
    bot = run("bot", "--url", site.url, env={"FIVEFOLD_REDIS_URL": redis_url})
    until(lambda: "check that --url is a gateway of this store" in bot.log_text(), 90)
    assert bot.stop() == 0


def test_a_bad_url_is_named(tmp_path):
    done = fivefold("bot", "--data", tmp_path, "--url", "ftp://127.0.0.1")
    assert (done.returncode, "no web address" in done.stderr) == (2, True)
